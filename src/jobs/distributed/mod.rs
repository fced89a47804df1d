//! Runs a dedupe as a series of steps on many workers, for inputs too large for one machine.
//!
//! A profile is a set of records that are equal after cleaning. Profiles are numbered as on one
//! machine, and a range of consecutive numbers makes a bucket. Keys, values and search features are
//! hashed into the same number of buckets.
//!
//! A step reads one bucket's messages, and perhaps some rows, and sends messages to any buckets.
//! Each step is a pure function, so it can be run again after a failure. The driver, which is the
//! Python package's Spark code, does the shuffling, summing and joining between steps.

mod aliases;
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

/// Everything that one step reads while it works on one bucket.
struct Task<'a> {
    plan: &'a Plan,
    layout: Layout,
    bucket: u32,
    inbox: Inbox<'a>,
    rows: &'a DataFrame,
}

impl Plan {
    /// Runs the named step on one bucket. The step `merge` returns entities, and every other step
    /// returns the messages that it has sent.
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
            "tally" => task.tally(out),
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

    /// Unpacks the messages of one topic into a row each, for the driver to aggregate.
    pub fn open(topic: &str, messages: &DataFrame) -> Result<DataFrame> {
        let inbox = Inbox::of(messages)?;
        match topic {
            "sum" => plan::Sum::rows(inbox.read()?),
            "connection" => scores::Connection::rows(inbox.read()?),
            _ => Err(Error::internal(format!("messages of the topic `{topic}` make no rows"))),
        }
    }
}

impl Task<'_> {
    /// Packs the bucket's profiles into messages, and reports their values and words to be counted.
    fn pack(&self, out: &mut Outbox) -> Result<()> {
        let packed_profiles = self.profiles_in_rows()?;
        let profiles = self.uncounted(&packed_profiles, None);
        packed_profiles.iter().try_for_each(|packed| out.send(self.bucket, packed))?;
        self.send_namesake_counts(&profiles, out)?;
        self.send_occurrences(&packed_profiles, &profiles, out)?;
        self.send_values(&packed_profiles, &profiles, out)
    }

    /// Tells each profile in this worker's bucket how often its values and words occur in the whole
    /// input. Then sends out what blocking needs: the profiles' keys, and the words and n-grams by
    /// which similar spellings are searched for.
    fn count(&self, out: &mut Outbox) -> Result<()> {
        let counts = counts::Counts::of(&self.inbox)?;
        let (packed_profiles, profiles) = self.counted_profiles(&counts)?;
        packed_profiles.iter().try_for_each(|packed| out.send(self.bucket, packed))?;
        self.send_holders(&profiles, out)?;
        self.send_block_members(&packed_profiles, &profiles, out)?;
        self.send_aliased(&packed_profiles, &profiles, out)?;
        self.send_postings(&counts, out)
    }

    /// Handles the messages whose keys hash to this bucket: sums their counts, pairs the members of
    /// each block, and searches for similar values.
    fn meet(&self, out: &mut Outbox) -> Result<()> {
        self.sum_holders(out)?;
        self.pair_block_members(out)?;
        self.connect_aliased(out)?;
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
