//! Brings all copies of a value to one bucket.
//!
//! Some frequencies count distinct values, such as how many different names contain a word. Many
//! buckets may hold the same name, so its words can be counted only after its copies have met.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::Task;
use super::counts::LocalCount;
use super::messages::{Message, Outbox};
use super::plan::{SearchedField, SumOf};
use super::profiles::PackedProfile;
use crate::Result;
use crate::base::ids::ProfileId;
use crate::base::seeded::hash_text;
use crate::prepare::field::{Counted, Profiles};
use crate::score::block::search::SearchPlan;

/// One distinct cleaned value of a field.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Value<'a> {
    pub field: usize,
    pub text: &'a str,
    /// The profiles that have this value, in order. The list is empty unless the field is searched.
    pub members: Vec<ProfileId>,
}

impl Message for Value<'_> {
    const TOPIC: &'static str = "value";
}

impl Value<'_> {
    /// Returns the value's id in a search. The upper half is the value's first profile, so that ids
    /// sort as profiles do. The lower half is the hash of its text, which picks its bucket.
    pub fn id(&self) -> u64 {
        u64::from(self.members[0].0) << 32 | u64::from(hash_text(self.text) as u32)
    }
}

/// A kind of count, in one field, to which each distinct value contributes once.
struct ByValue {
    field: usize,
    counted: Counted,
    is_searched: bool,
}

impl Task<'_> {
    fn counts_by_value(&self) -> Vec<ByValue> {
        let mut counts = Vec::new();
        for &SearchedField { rule, field } in &self.layout.searches {
            // The length of a search's grams depends on the number of values, which is not known
            // yet. So every possible length is counted.
            let features = SearchPlan::possible_features(&self.plan.config.blocking[rule]);
            counts.extend(features.map(|counted| ByValue { field, counted, is_searched: true }));
        }
        for &(field, counted) in &self.layout.count_tables {
            if matches!(
                counted,
                Counted::ValuesPerWord
                    | Counted::ValuesPerGram(_)
                    | Counted::ValuesPerStart
                    | Counted::ValuesPastStart
            ) {
                counts.push(ByValue { field, counted, is_searched: false });
            }
        }
        counts.sort_by_key(|count| (count.field, count.counted));
        counts.dedup_by_key(|count| (count.field, count.counted));
        counts
    }

    /// Sends each distinct value of the bucket's profiles to the bucket that its text hashes to.
    pub(super) fn send_values(
        &self,
        packed_profiles: &[PackedProfile],
        profiles: &Profiles,
        out: &mut Outbox,
    ) -> Result<()> {
        for field in IndexSet::<usize>::from_iter(
            self.counts_by_value().into_iter().map(|count| count.field),
        ) {
            let is_searched = self.layout.searches.iter().any(|search| search.field == field);
            let texts = &profiles.field(field).values;
            let positions = profiles.field(field).profiles_by_value();
            for (text, positions) in texts.iter().zip(positions.iter()) {
                let members = positions
                    .iter()
                    .filter(|_| is_searched)
                    .map(|&position| packed_profiles[position].profile);
                out.send_by(hash_text(text), &Value { field, text, members: members.collect() })?;
            }
        }
        Ok(())
    }

    /// Unites the copies of each value that different buckets sent, and reports the value's words
    /// and grams to be counted.
    pub(super) fn collect_values(&self, out: &mut Outbox) -> Result<()> {
        let mut values: Vec<Value> = self.inbox.read()?;
        values.sort_unstable();
        values.dedup_by(|later, first| {
            let is_same = (later.field, later.text) == (first.field, first.text);
            first.members.extend(later.members.iter().filter(|_| is_same));
            is_same
        });
        for ByValue { field, counted, is_searched } in self.counts_by_value() {
            let of_field = values.iter().filter(|value| value.field == field);
            let mut local_counts = Vec::new();
            out.add(SumOf::Total(field, counted), of_field.clone().count() as u64)?;
            of_field.for_each(|value| {
                local_counts.extend(
                    distinct_keys(counted, value).into_iter().map(|hash| LocalCount {
                        hash,
                        owner: None,
                        times: 1,
                    }),
                )
            });
            self.send_counts(field, counted, local_counts, is_searched, out)?;
        }
        values
            .iter()
            .filter(|value| !value.members.is_empty())
            .try_for_each(|value| out.send(self.bucket, value))
    }
}

pub(super) fn distinct_keys(counted: Counted, value: &Value) -> Vec<u64> {
    let mut keys = counted.keys(value.text);
    keys.sort_unstable();
    keys.dedup();
    keys
}
