//! Takes profiles as they travel, and gives them laid out again to be compared.
//!
//! A packed profile carries the counts of its own values and words. Any worker that holds some can
//! therefore build the frequencies that their pairs need, and no table is ever broadcast.

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::messages::{Message, Outbox};
use super::plan::SumOf;
use super::{Task, binaries, integers};
use crate::Result;
use crate::base::ids::{Pair, ProfileId, RecordId};
use crate::base::packed::Lists;
use crate::prepare::field::{CountTable, Counted, Field, Frequencies, Profiles};
use crate::score::model::training_weight;

/// A profile, with all that scoring needs to know of the rest of the input.
#[derive(Serialize, Deserialize)]
pub(super) struct PackedProfile<'a> {
    pub profile: ProfileId,
    pub has_copies: bool,
    /// In training.
    pub training_weight: u8,
    values: &'a [u8],
    /// For each count table, the count of each key of each value.
    counts: Vec<u32>,
}

impl Message for PackedProfile<'_> {
    const TOPIC: &'static str = "profile";
}

/// Some profiles in order. Prepared together, they get local ids: their positions here.
pub(super) struct LocalProfiles<'a> {
    pub packed_profiles: Vec<PackedProfile<'a>>,
}

impl LocalProfiles<'_> {
    /// For a profile that is among them.
    pub fn local_id(&self, profile: ProfileId) -> ProfileId {
        ProfileId::new(self.packed_profiles.partition_point(|packed| packed.profile < profile))
    }

    pub fn local_pair(&self, (a, b): Pair) -> Pair {
        (self.local_id(a), self.local_id(b))
    }

    pub fn global_id(&self, local: ProfileId) -> ProfileId {
        self.packed_profiles[local].profile
    }
}

impl<'a> Task<'a> {
    /// Packs the bucket's profiles, which come as rows, and sends out what is to be counted.
    pub(super) fn pack(&self, out: &mut Outbox) -> Result<()> {
        let rows = integers(self.rows, "profile")?.into_iter().zip(integers(self.rows, "copies")?);
        let packed = |((profile, copies), values)| PackedProfile {
            profile: ProfileId(profile as u32),
            has_copies: copies > 1,
            training_weight: 0,
            values,
            counts: Vec::new(),
        };
        let mut packed_profiles: Vec<PackedProfile> =
            rows.zip(binaries(self.rows, "values")?).map(packed).collect();
        packed_profiles.sort_unstable_by_key(|packed| packed.profile);

        let profiles = self.uncounted(&packed_profiles, None);
        packed_profiles.iter().try_for_each(|packed| out.send(self.bucket, packed))?;
        self.send_namesake_counts(&profiles, out)?;
        self.send_occurrences(&packed_profiles, &profiles, out)?;
        self.send_values(&packed_profiles, &profiles, out)
    }

    /// The field of names, if profiles are organisations.
    pub(super) fn names<'p>(&self, profiles: &'p Profiles) -> Option<&'p Field> {
        self.plan.config.organisation_columns().map(|_| profiles.field(0))
    }

    pub(super) fn local(&self) -> Result<LocalProfiles<'a>> {
        let mut packed_profiles: Vec<PackedProfile> = self.inbox.read()?;
        packed_profiles.sort_unstable_by_key(|packed| packed.profile);
        Ok(LocalProfiles { packed_profiles })
    }

    /// The profiles in the inbox with their counts filled in, packed and unpacked.
    pub(super) fn counted_profiles(
        &self,
        counts: &Counts,
    ) -> Result<(Vec<PackedProfile<'a>>, Profiles)> {
        let mut packed_profiles = self.local()?.packed_profiles;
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

    /// Profiles that are judged by the whole input's counts. `records` are their rows, if those are
    /// here.
    pub(super) fn unpack(
        &self,
        local: &LocalProfiles,
        records: Option<Lists<RecordId>>,
    ) -> Profiles {
        self.counted(self.uncounted(&local.packed_profiles, records), &local.packed_profiles)
    }

    fn uncounted(
        &self,
        packed_profiles: &[PackedProfile],
        records: Option<Lists<RecordId>>,
    ) -> Profiles {
        let records = records
            .unwrap_or_else(|| RecordId::all(packed_profiles.len()).map(|row| [row]).collect());
        Profiles::read(
            self.layout.matching.recipes().clone(),
            &Vec::from_iter(packed_profiles.iter().map(|packed| packed.values)),
            records,
        )
    }

    fn counted(&self, profiles: Profiles, packed_profiles: &[PackedProfile]) -> Profiles {
        let mut unread = Vec::from_iter(packed_profiles.iter().map(|packed| packed.counts.iter()));
        let count_table = |&(position, counted): &(usize, Counted)| {
            let field = profiles.field(position);
            let keys = keys_by_value(field, counted);
            let mut counts = vec![1; keys.items().len()];
            for (local, unread) in ProfileId::each(&mut unread) {
                let places = field.values_of(local).iter().flat_map(|&code| keys.span(code));
                places.zip(unread).for_each(|(place, &count)| counts[place] = count);
            }
            let total = match counted {
                Counted::Holders(comparison) => SumOf::Holders(comparison),
                _ => SumOf::Total(position, counted),
            };
            (
                position,
                counted,
                CountTable::new(&counts, self.plan.sum(total), |at| keys.items()[at as usize]),
            )
        };
        let frequencies = Frequencies::given(self.layout.count_tables.iter().map(count_table));
        profiles.counted_by(Some(&frequencies))
    }
}

pub(super) fn keys_by_value(field: &Field, counted: Counted) -> Lists<u64> {
    field.values.iter().map(|value| counted.keys(value)).collect()
}
