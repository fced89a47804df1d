//! Takes each bucket's distinct values, and brings equal ones to one bucket so that their words and
//! grams count once.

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

#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Value<'a> {
    pub field: usize,
    pub text: &'a str,
    /// The profiles that have it, in order. Empty unless the field is searched.
    pub members: Vec<ProfileId>,
}

impl Message for Value<'_> {
    const TOPIC: &'static str = "value";
}

impl Value<'_> {
    /// Sorts as its first profile does, and picks its bucket as its text's hash does.
    pub fn id(&self) -> u64 {
        u64::from(self.members[0].0) << 32 | u64::from(hash_text(self.text) as u32)
    }
}

/// Something that is counted by distinct value.
struct ByValue {
    field: usize,
    counted: Counted,
    is_searched: bool,
}

impl Task<'_> {
    fn by_value(&self) -> Vec<ByValue> {
        let mut all = Vec::new();
        for &SearchedField { rule, field } in &self.layout.searches {
            // A search's grams depend on how many values there are, which is not yet known.
            let features = SearchPlan::possible_features(&self.plan.config.blocking[rule]);
            all.extend(features.map(|counted| ByValue { field, counted, is_searched: true }));
        }
        for &(field, counted) in &self.layout.count_tables {
            if matches!(
                counted,
                Counted::ValuesPerWord
                    | Counted::ValuesPerGram(_)
                    | Counted::ValuesPerStart
                    | Counted::ValuesPastStart
            ) {
                all.push(ByValue { field, counted, is_searched: false });
            }
        }
        all.sort_by_key(|own| (own.field, own.counted));
        all.dedup_by_key(|own| (own.field, own.counted));
        all
    }

    pub(super) fn send_values(
        &self,
        packed_profiles: &[PackedProfile],
        profiles: &Profiles,
        out: &mut Outbox,
    ) -> Result<()> {
        for field in IndexSet::<usize>::from_iter(self.by_value().into_iter().map(|own| own.field))
        {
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

    /// Unites what the buckets sent of each value, and mentions its words and grams.
    pub(super) fn collect_values(&self, out: &mut Outbox) -> Result<()> {
        let mut values: Vec<Value> = self.inbox.read()?;
        values.sort_unstable();
        values.dedup_by(|later, first| {
            let is_same = (later.field, later.text) == (first.field, first.text);
            first.members.extend(later.members.iter().filter(|_| is_same));
            is_same
        });
        for ByValue { field, counted, is_searched } in self.by_value() {
            let own = values.iter().filter(|value| value.field == field);
            let mut local_counts = Vec::new();
            out.add(SumOf::Total(field, counted), own.clone().count() as u64)?;
            own.for_each(|value| {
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
