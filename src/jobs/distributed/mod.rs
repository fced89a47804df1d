//! A dedupe as steps that many workers run, with a shuffle between each two.
//!
//! Profiles are numbered as on one machine, and a run of consecutive ones makes a bucket. Keys,
//! values and features are hashed into as many buckets. A step reads one bucket's messages, and
//! perhaps some rows, and sends messages to any buckets. It is a pure function, so it can be run
//! again after a failure. Whoever drives the steps does the shuffling, summing and joining.

mod counts;
mod messages;
mod pairs;
mod plan;
mod profiles;
mod records;
mod scores;
mod search;
mod values;

use polars::prelude::DataFrame;

use messages::{Inbox, Outbox};
use plan::Layout;
pub use plan::Plan;

use crate::{Error, Result};

/// One step at work on one bucket.
struct Task<'a> {
    plan: &'a Plan,
    layout: Layout,
    bucket: u32,
    inbox: Inbox<'a>,
    rows: &'a DataFrame,
}

impl Plan {
    /// Runs a step on a bucket. Each gives messages, but for `merge`, which gives entities.
    pub fn step(
        &self,
        name: &str,
        bucket: u32,
        messages: &DataFrame,
        rows: &DataFrame,
    ) -> Result<DataFrame> {
        let task = Task {
            plan: self,
            layout: Layout::of(self),
            bucket,
            inbox: Inbox::of(messages)?,
            rows,
        };
        let out = &mut Outbox::new(self.buckets());
        match name {
            "pack" => task.pack(out),
            "collect values" => task.collect_values(out),
            "count" => task.count(out),
            "meet" => task.meet(out),
            "choose" => task.choose_nearest(out),
            "link" => task.pair_linked(out),
            "ask" => task.ask(out),
            "answer" => task.answer(out),
            "observe" => task.observe(out),
            "score" => task.score(out),
            "gather" => task.gather(out),
            "merge" => return task.merge(),
            _ => Err(Error::internal(format!("there is no step `{name}`"))),
        }?;
        out.frame()
    }

    /// The messages of a topic as rows, for the driver to aggregate.
    pub fn open(topic: &str, messages: &DataFrame) -> Result<DataFrame> {
        let inbox = Inbox::of(messages)?;
        match topic {
            "occurrence" => counts::Occurrence::rows(inbox.read()?),
            "sum" => plan::Sum::rows(inbox.read()?),
            "connection" => scores::Connection::rows(inbox.read()?),
            _ => Err(Error::internal(format!("messages of the topic `{topic}` make no rows"))),
        }
    }
}

impl Task<'_> {
    /// Gives the counts to the profiles and values that wait for them, and sends out all that
    /// blocks them.
    fn count(&self, out: &mut Outbox) -> Result<()> {
        let counts = counts::Counts::of(self.rows)?;
        let (packed_profiles, profiles) = self.counted_profiles(&counts)?;
        packed_profiles.iter().try_for_each(|packed| out.send(self.bucket, packed))?;
        self.send_holders(&profiles, out)?;
        self.send_block_members(&packed_profiles, &profiles, out)?;
        self.send_postings(&counts, out)
    }

    /// Works through what has met under one hash.
    fn meet(&self, out: &mut Outbox) -> Result<()> {
        self.sum_holders(out)?;
        self.pair_block_members(out)?;
        self.search(out)
    }
}

fn integers(rows: &DataFrame, column: &str) -> Result<Vec<i64>> {
    Ok(rows.column(column)?.i64()?.data_views().flatten().copied().collect())
}

fn binaries<'a>(rows: &'a DataFrame, column: &str) -> Result<Vec<&'a [u8]>> {
    Ok(rows
        .column(column)?
        .binary()?
        .downcast_iter()
        .flat_map(|chunk| chunk.values_iter())
        .collect())
}
