//! The messages that one step sends to the next.
//!
//! The cost of a shuffle depends mostly on the number of rows. So the messages of one topic for one
//! bucket are packed together into as few rows as possible.

use foldhash::HashMap;
use polars::prelude::*;
use serde::{Deserialize, Serialize};

use super::binaries;
use crate::{Error, Result};

/// No more messages are added to a row once it holds this many bytes.
const FULL_ROW_BYTES: usize = 1 << 20;

/// A value that one step can send to another. The driver routes messages by their topic.
pub(super) trait Message: Serialize {
    const TOPIC: &'static str;
}

/// The messages that a step has sent so far, packed into rows by bucket and topic.
pub(super) struct Outbox {
    buckets: u32,
    rows: HashMap<(u32, &'static str), Vec<Vec<u8>>>,
}

impl Outbox {
    pub fn new(buckets: u32) -> Self {
        Self { buckets, rows: HashMap::default() }
    }

    pub fn send<M: Message>(&mut self, bucket: u32, message: &M) -> Result<()> {
        let rows = self.rows.entry((bucket, M::TOPIC)).or_default();
        let open = rows.pop_if(|row| row.len() < FULL_ROW_BYTES).unwrap_or_default();
        rows.push(postcard::to_extend(message, open).map_err(Error::internal)?);
        Ok(())
    }

    /// Sends a message to the bucket that the lower 32 bits of `hash` pick, so that messages with
    /// equal hashes arrive in the same bucket.
    pub fn send_by(&mut self, hash: u64, message: &impl Message) -> Result<()> {
        self.send(hash as u32 % self.buckets, message)
    }

    pub fn frame(&self) -> Result<DataFrame> {
        let rows = || {
            self.rows.iter().flat_map(|(address, rows)| rows.iter().map(move |row| (address, row)))
        };
        Ok(df!(
            "bucket" => Vec::from_iter(rows().map(|((bucket, _), _)| i64::from(*bucket))),
            "topic" => Vec::from_iter(rows().map(|((_, topic), _)| *topic)),
            "body" => Vec::from_iter(rows().map(|(_, row)| row.as_slice())),
        )?)
    }
}

/// The rows of messages that a bucket has received, each as its topic and its bytes. Rows arrive in
/// no fixed order, so a step must sort the messages wherever order affects its result.
pub(super) struct Inbox<'a>(Vec<(&'a str, &'a [u8])>);

impl<'a> Inbox<'a> {
    pub fn of(rows: &'a DataFrame) -> Result<Self> {
        if rows.height() == 0 {
            return Ok(Self(Vec::new()));
        }
        let topics =
            rows.column("topic")?.str()?.downcast_iter().flat_map(|chunk| chunk.values_iter());
        Ok(Self(topics.zip(binaries(rows, "body")?).collect()))
    }

    pub fn read<M: Message + Deserialize<'a>>(&self) -> Result<Vec<M>> {
        let mut messages = Vec::new();
        for &(_, mut body) in self.0.iter().filter(|(topic, _)| *topic == M::TOPIC) {
            while !body.is_empty() {
                let (message, rest) = postcard::take_from_bytes(body).map_err(Error::internal)?;
                messages.push(message);
                body = rest;
            }
        }
        Ok(messages)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Text(String);

    impl Message for Text {
        const TOPIC: &str = "text";
    }

    #[test]
    fn messages_share_a_row_until_it_is_full_and_all_arrive() {
        let texts = || (0..5).map(|number| Text(number.to_string().repeat(FULL_ROW_BYTES / 3)));
        let mut out = Outbox::new(3);
        texts().for_each(|text| out.send_by(7, &text).unwrap());
        out.add(crate::jobs::distributed::plan::SumOf::Proposed, 1).unwrap();

        let rows = out.frame().unwrap();
        let mut buckets = crate::jobs::distributed::integers(&rows, "bucket").unwrap();
        buckets.sort_unstable();
        assert_eq!(buckets, [0, 1, 1]);
        assert!(Inbox::of(&rows).unwrap().read::<Text>().unwrap().into_iter().eq(texts()));
    }
}
