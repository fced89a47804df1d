//! Takes a bucket's profiles, and gives what they add to the whole input's frequencies.
//!
//! Each key's occurrences meet in the driver's aggregation, and every bucket that mentioned the key
//! is told its count. So a value weighs the same in every bucket, and as it would on one machine.

use std::iter::repeat_n;

use foldhash::HashMap;
use polars::prelude::*;
use serde::{Deserialize, Serialize};

use super::messages::{Message, Outbox};
use super::plan::SumOf;
use super::profiles::{PackedProfile, keys_by_value};
use super::{Task, integers};
use crate::Result;
use crate::base::ids::ProfileId;
use crate::base::seeded::{hash_text, mix};
use crate::prepare::field::{Counted, Owners, Profiles};

/// A key, and how often an owner has it. The key's count is its effective number of owners or,
/// where there are none, the sum of the times.
#[derive(Serialize, Deserialize)]
pub(super) struct Occurrence {
    key: u64,
    owner: Option<u64>,
    times: u32,
    /// The bucket that is to be told the count, on one of its mentions of the key.
    asker: Option<u32>,
}

impl Message for Occurrence {
    const TOPIC: &str = "occurrence";
}

impl Occurrence {
    pub fn rows(all: Vec<Self>) -> Result<DataFrame> {
        let column = |name: &str, part: fn(&Self) -> Option<i64>| {
            let values: polars_arrow::array::Int64Array = all.iter().map(part).collect();
            Int64Chunked::with_chunk(name.into(), values).into_column()
        };
        let columns = vec![
            column("key", |own| Some(own.key as i64)),
            column("owner", |own| own.owner.map(|owner| owner as i64)),
            column("times", |own| Some(own.times.into())),
            column("bucket", |own| own.asker.map(i64::from)),
        ];
        Ok(DataFrame::new(all.len(), columns)?)
    }
}

/// What one bucket has seen of a hash.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LocalCount {
    pub hash: u64,
    pub owner: Option<u64>,
    pub times: u32,
}

fn key(field: usize, counted: Counted, hash: u64) -> u64 {
    mix(hash ^ mix(counted.name(field)))
}

/// The counts that a bucket asked for, but for those of 1.
pub(super) struct Counts(HashMap<u64, u32>);

impl Counts {
    pub fn of(rows: &DataFrame) -> Result<Self> {
        let all = integers(rows, "key")?.into_iter().zip(integers(rows, "count")?);
        Ok(Self(all.map(|(key, count)| (key as u64, count as u32)).collect()))
    }

    pub fn get(&self, field: usize, counted: Counted, hash: u64) -> u32 {
        self.0.get(&key(field, counted, hash)).copied().unwrap_or(1)
    }
}

/// How many parties could have a value by chance, for the term frequencies of a comparison.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Holders {
    comparison: usize,
    value: u64,
    holders: u32,
}

impl Message for Holders {
    const TOPIC: &str = "holders";
}

impl Task<'_> {
    /// Mentions each key that the bucket's profiles will need the count of.
    pub(super) fn send_occurrences(
        &self,
        packed_profiles: &[PackedProfile],
        profiles: &Profiles,
        out: &mut Outbox,
    ) -> Result<()> {
        let owner = |(position, packed): (ProfileId, &PackedProfile)| {
            let stem = self.names(profiles).and_then(|names| Owners::stem(names, position));
            stem.map_or(packed.profile.0.into(), hash_text)
        };
        let owners = Vec::from_iter(ProfileId::each(packed_profiles).map(owner));
        for &(position, counted) in &self.layout.count_tables {
            let field = profiles.field(position);
            let mut local_counts = Vec::new();
            let keys = keys_by_value(field, counted);
            for (local, &owner) in ProfileId::each(&owners) {
                for (at, &code) in field.values_of(local).iter().enumerate() {
                    let (owner, times) = match counted {
                        Counted::OwnersPerValue => (Some(owner), 1),
                        Counted::OwnersPerWord => (Some(owner), u32::from(at == 0)),
                        Counted::RowsPerValue => (None, 1),
                        // Other buckets may have the value too, so it is counted where all of them
                        // meet.
                        _ => (None, 0),
                    };
                    local_counts.extend(keys[code].iter().map(|&hash| LocalCount {
                        hash,
                        owner,
                        times,
                    }));
                }
            }
            out.add(
                SumOf::Total(position, counted),
                local_counts.iter().map(|own| u64::from(own.times)).sum(),
            )?;
            self.send_counts(position, counted, local_counts, true, out)?;
        }
        Ok(())
    }

    /// Profiles are in order of name, so only a bucket's first and last names go on in other
    /// buckets.
    pub(super) fn send_namesake_counts(&self, profiles: &Profiles, out: &mut Outbox) -> Result<()> {
        let runs = self.runs_of_names(profiles);
        let mut named = runs.into_iter().filter_map(|(name, length)| {
            Some(LocalCount { hash: name?, owner: None, times: length as u32 })
        });
        let ends = named.next().into_iter().chain(named.next_back());
        self.send_counts(0, Counted::RowsPerValue, ends.collect(), true, out)
    }

    /// For each profile, how many in the whole input have its name.
    pub(super) fn namesakes(
        &self,
        profiles: &Profiles,
        counts: &Counts,
    ) -> impl Iterator<Item = usize> {
        self.runs_of_names(profiles).into_iter().flat_map(|(name, length)| {
            let counted = name.map_or(1, |name| counts.get(0, Counted::RowsPerValue, name));
            repeat_n(length.max(counted as usize), length)
        })
    }

    /// Each name's hash, and how many profiles have it. A profile without one is a run of its own.
    fn runs_of_names(&self, profiles: &Profiles) -> Vec<(Option<u64>, usize)> {
        let name = |position| {
            self.names(profiles)
                .and_then(|names| Some(hash_text(&names.values[names.first(position)?])))
        };
        let names = Vec::from_iter(profiles.ids().map(name));
        names.chunk_by(|a, b| a.is_some() && a == b).map(|run| (run[0], run.len())).collect()
    }

    /// With `asks`, the bucket will be told the counts.
    pub(super) fn send_counts(
        &self,
        field: usize,
        counted: Counted,
        mut local_counts: Vec<LocalCount>,
        asks: bool,
        out: &mut Outbox,
    ) -> Result<()> {
        local_counts.sort_unstable();
        for of_key in local_counts.chunk_by(|a, b| a.hash == b.hash) {
            let key = key(field, counted, of_key[0].hash);
            let mut asker = asks.then_some(self.bucket);
            for of_owner in of_key.chunk_by(|a, b| a.owner == b.owner) {
                let times = of_owner.iter().map(|own| own.times).sum();
                out.send(
                    self.bucket,
                    &Occurrence { key, owner: of_owner[0].owner, times, asker: asker.take() },
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn send_holders(&self, profiles: &Profiles, out: &mut Outbox) -> Result<()> {
        for (comparison, field, holders) in self.layout.matching.comparers(profiles).holders() {
            for (value, &holders) in field.values.iter().map(hash_text).zip(holders) {
                out.send_by(value, &Holders { comparison, value, holders })?;
            }
        }
        Ok(())
    }

    /// Each value counts once, however many buckets have it.
    pub(super) fn sum_holders(&self, out: &mut Outbox) -> Result<()> {
        let mut all: Vec<Holders> = self.inbox.read()?;
        all.sort_unstable();
        all.dedup();
        for values in all.chunk_by(|a, b| a.comparison == b.comparison) {
            let sum = |power| values.iter().map(|value| u64::from(value.holders).pow(power)).sum();
            out.add(SumOf::Holders(values[0].comparison), sum(1))?;
            out.add(SumOf::SquaredHolders(values[0].comparison), sum(2))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_belongs_to_one_field_and_kind_and_is_otherwise_one() {
        let rows =
            df!("key" => [key(2, Counted::OwnersPerWord, 99) as i64], "count" => [5_i64]).unwrap();
        let counts = Counts::of(&rows).unwrap();
        assert_eq!(counts.get(2, Counted::OwnersPerWord, 99), 5);
        assert_eq!(counts.get(1, Counted::OwnersPerWord, 99), 1);
        assert_eq!(counts.get(2, Counted::ValuesPerWord, 99), 1);
    }
}
