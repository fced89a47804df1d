//! Counts how common each value and word is in the whole input, although no worker sees all of it.
//!
//! Each bucket reports how often it has seen each key. The reports of one key meet in one bucket,
//! which tells the total to those that asked. A value therefore weighs the same in every bucket,
//! and the same as it would on one machine.

use std::iter::repeat_n;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Task;
use super::messages::{Inbox, Message, Outbox};
use super::plan::SumOf;
use super::profiles::{PackedProfile, keys_by_value};
use crate::Result;
use crate::base::ids::ProfileId;
use crate::base::seeded::{hash_text, mix};
use crate::prepare::field::{Counted, Owners, Profiles};
use crate::score::model::training_weight;

/// A bucket's report of how many times it has seen a key, such as the hash of a word.
///
/// An owner stands for one organisation, so that a firm's many branches count about once. If a
/// key's reports name owners, the key's count is its effective number of owners. Otherwise the
/// count is the sum of `times`.
#[derive(Serialize, Deserialize)]
struct Occurrence {
    #[serde(with = "postcard::fixint::le")]
    key: u64,
    owner: Option<u64>,
    times: u32,
    /// The bucket that wants to be told the key's count. A bucket sets this on only one of its
    /// reports of a key, so that it is told once.
    asker: Option<u32>,
}

impl Message for Occurrence {
    const TOPIC: &str = "occurrence";
}

/// A key's count in the whole input.
#[derive(Serialize, Deserialize)]
struct Total {
    #[serde(with = "postcard::fixint::le")]
    key: u64,
    count: u32,
}

impl Message for Total {
    const TOPIC: &str = "total";
}

/// Returns the count of one key, from all its reports in the order of their owners.
fn count_of(reports: &[Occurrence]) -> u32 {
    let by_owner = reports.chunk_by(|a, b| a.owner == b.owner);
    let times = by_owner.map(|reports| reports.iter().map(|it| f64::from(it.times)).sum::<f64>());
    let (sum, squares) = times.fold((0.0, 0.0), |(sum, squares), it| (sum + it, squares + it * it));
    if reports[0].owner.is_some() { (sum * sum / squares).round() as u32 } else { sum as u32 }
}

/// How many times one bucket has seen the hash of a value or word, with one owner or with none.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LocalCount {
    pub hash: u64,
    pub owner: Option<u64>,
    pub times: u32,
}

/// Returns the key under which a hash is counted. The key differs for each field and kind of count.
fn key(field: usize, counted: Counted, hash: u64) -> u64 {
    mix(hash ^ mix(counted.name(field)))
}

/// The whole input's count of each key that a bucket asked about. Counts of 1 are left out.
pub(super) struct Counts(HashMap<u64, u32>);

impl Counts {
    pub fn of(inbox: &Inbox) -> Result<Self> {
        Ok(Self(inbox.read()?.into_iter().map(|Total { key, count }| (key, count)).collect()))
    }

    pub fn get(&self, field: usize, counted: Counted, hash: u64) -> u32 {
        self.0.get(&key(field, counted, hash)).copied().unwrap_or(1)
    }
}

/// How many parties could have one value by chance. A comparison's term frequencies are computed
/// from the sums of these numbers.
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
    /// Reports every value and word of the bucket's profiles, and asks to be told their counts.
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
                for (nth_value, &code) in field.values_of(local).iter().enumerate() {
                    let (owner, times) = match counted {
                        Counted::OwnersPerValue => (Some(owner), 1),
                        Counted::OwnersPerWord => (Some(owner), u32::from(nth_value == 0)),
                        Counted::RowsPerValue => (None, 1),
                        // This kind of count is of distinct values, and other buckets may hold the
                        // same value. The step `collect values` counts each value once, so the
                        // bucket adds nothing here and only asks for the result.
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
                local_counts.iter().map(|count| u64::from(count.times)).sum(),
            )?;
            self.send_counts(position, counted, local_counts, true, out)?;
        }
        Ok(())
    }

    /// Adds up the reports of the keys that hash to this bucket, and answers the buckets that
    /// asked.
    pub(super) fn tally(&self, out: &mut Outbox) -> Result<()> {
        let mut reports: Vec<Occurrence> = self.inbox.read()?;
        reports.sort_unstable_by_key(|report| (report.key, report.owner));
        for reports in reports.chunk_by(|a, b| a.key == b.key) {
            let total = Total { key: reports[0].key, count: count_of(reports) };
            let askers = reports.iter().filter_map(|report| report.asker);
            askers.filter(|_| total.count > 1).try_for_each(|asker| out.send(asker, &total))?;
        }
        Ok(())
    }

    /// Tells each profile in the inbox how often its values and words occur in the whole input.
    /// Returns those profiles both packed, to be sent on, and unpacked, to be compared.
    pub(super) fn counted_profiles(
        &self,
        counts: &Counts,
    ) -> Result<(Vec<PackedProfile<'_>>, Profiles)> {
        let mut packed_profiles = self.profiles_in_inbox()?.packed_profiles;
        let profiles = self.uncounted(&packed_profiles, None);
        for &(field, counted) in &self.layout.count_tables {
            let keys = keys_by_value(profiles.field(field), counted);
            let by_value = keys.map(|&key| counts.get(field, counted, key));
            for (local, packed) in ProfileId::each(&mut packed_profiles) {
                packed.counts.extend(
                    profiles.field(field).values_of(local).iter().flat_map(|&code| &by_value[code]),
                );
            }
        }
        for (packed, namesakes) in packed_profiles.iter_mut().zip(self.namesakes(&profiles, counts))
        {
            packed.training_weight = training_weight(namesakes);
        }
        let profiles = self.counted(profiles, &packed_profiles);
        Ok((packed_profiles, profiles))
    }

    /// Reports how many profiles have the bucket's first name, and how many have its last name.
    /// Profiles are sorted by name, so no other name can continue in another bucket.
    pub(super) fn send_namesake_counts(&self, profiles: &Profiles, out: &mut Outbox) -> Result<()> {
        let runs = self.runs_of_names(profiles);
        let mut named = runs.into_iter().filter_map(|(name, length)| {
            Some(LocalCount { hash: name?, owner: None, times: length as u32 })
        });
        let ends = named.next().into_iter().chain(named.next_back());
        self.send_counts(0, Counted::RowsPerValue, ends.collect(), true, out)
    }

    /// Returns, for each profile, how many profiles in the whole input have the same name.
    fn namesakes(&self, profiles: &Profiles, counts: &Counts) -> impl Iterator<Item = usize> {
        self.runs_of_names(profiles).into_iter().flat_map(|(name, length)| {
            let counted = name.map_or(1, |name| counts.get(0, Counted::RowsPerValue, name));
            repeat_n(length.max(counted as usize), length)
        })
    }

    /// Groups consecutive profiles that have the same name, and returns each group's name hash and
    /// size. A profile without a name forms a group by itself.
    fn runs_of_names(&self, profiles: &Profiles) -> Vec<(Option<u64>, usize)> {
        let name = |position| {
            self.names(profiles)
                .and_then(|names| Some(hash_text(&names.values[names.first(position)?])))
        };
        let names = Vec::from_iter(profiles.ids().map(name));
        names.chunk_by(|a, b| a.is_some() && a == b).map(|run| (run[0], run.len())).collect()
    }

    /// Sums the bucket's counts by key and owner, and reports the sums. If `asks` is true, the
    /// bucket will later be told each key's count in the whole input.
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
                let times = of_owner.iter().map(|count| count.times).sum();
                let owner = of_owner[0].owner;
                out.send_by(key, &Occurrence { key, owner, times, asker: asker.take() })?;
            }
        }
        Ok(())
    }

    /// Sends each value's number of holders to the bucket that the value's hash picks.
    pub(super) fn send_holders(&self, profiles: &Profiles, out: &mut Outbox) -> Result<()> {
        for (comparison, field, holders) in self.layout.matching.comparers(profiles).holders() {
            for (value, &holders) in field.values.iter().map(hash_text).zip(holders) {
                out.send_by(value, &Holders { comparison, value, holders })?;
            }
        }
        Ok(())
    }

    /// Sums the numbers of holders, and their squares, for each comparison. A value counts once,
    /// however many buckets sent it.
    pub(super) fn sum_holders(&self, out: &mut Outbox) -> Result<()> {
        let mut holders: Vec<Holders> = self.inbox.read()?;
        holders.sort_unstable();
        holders.dedup();
        for values in holders.chunk_by(|a, b| a.comparison == b.comparison) {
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
    fn reports_add_up_and_one_owner_with_nearly_all_counts_as_one() {
        let count = |reports: &[(Option<u64>, u32)]| {
            let report = |&(owner, times)| Occurrence { key: 7, owner, times, asker: None };
            count_of(&Vec::from_iter(reports.iter().map(report)))
        };
        assert_eq!(count(&[(None, 3), (None, 0), (None, 4)]), 7);
        assert_eq!(count(&[(Some(1), 49), (Some(1), 49), (Some(2), 2)]), 1);
        assert_eq!(count(&[(Some(1), 5), (Some(2), 5), (Some(3), 5)]), 3);
    }

    #[test]
    fn a_count_belongs_to_one_field_and_kind_and_is_otherwise_one() {
        let counts = Counts([(key(2, Counted::OwnersPerWord, 99), 5)].into_iter().collect());
        assert_eq!(counts.get(2, Counted::OwnersPerWord, 99), 5);
        assert_eq!(counts.get(1, Counted::OwnersPerWord, 99), 1);
        assert_eq!(counts.get(2, Counted::ValuesPerWord, 99), 1);
    }
}
