//! Packs profiles to travel between workers, and unpacks them to be compared.
//!
//! A packed profile says how often its values and words occur in the whole input. A worker can
//! therefore rebuild the frequencies that its pairs need from the profiles that it holds, and no
//! table of frequencies is ever broadcast.

use serde::{Deserialize, Serialize};

use super::messages::Message;
use super::plan::SumOf;
use super::{Task, binaries, integers};
use crate::Result;
use crate::base::ids::{Pair, ProfileId, RecordId};
use crate::base::packed::Lists;
use crate::prepare::field::{CountTable, Counted, Field, Frequencies, Profiles};

/// A profile as a message, with everything that scoring needs to know of the rest of the input.
#[derive(Serialize, Deserialize)]
pub(super) struct PackedProfile<'a> {
    pub profile: ProfileId,
    /// Whether more than one record has this profile.
    pub has_copies: bool,
    /// How much the profile's pairs count in training, which depends on how many profiles share its
    /// name.
    pub training_weight: u8,
    values: &'a [u8],
    /// The whole input's count of each of the profile's values, or of each word in them. The counts
    /// follow the order of `Layout::count_tables`.
    pub counts: Vec<u32>,
}

impl Message for PackedProfile<'_> {
    const TOPIC: &'static str = "profile";
}

/// The profiles that one task holds, sorted by their ids in the whole input. A profile's local id
/// is its position in this list.
pub(super) struct LocalProfiles<'a> {
    pub packed_profiles: Vec<PackedProfile<'a>>,
}

impl LocalProfiles<'_> {
    /// Converts a profile's id in the whole input to its local id. The profile must be in the list.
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
    /// Packs the profiles that the driver has given the bucket as rows. They have no counts yet.
    pub(super) fn profiles_in_rows(&self) -> Result<Vec<PackedProfile<'a>>> {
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
        Ok(packed_profiles)
    }

    /// Returns the field that holds the names, or `None` if the records are not organisations.
    pub(super) fn names<'p>(&self, profiles: &'p Profiles) -> Option<&'p Field> {
        self.plan.config.organisation_columns().map(|_| profiles.field(0))
    }

    pub(super) fn profiles_in_inbox(&self) -> Result<LocalProfiles<'a>> {
        let mut packed_profiles: Vec<PackedProfile> = self.inbox.read()?;
        packed_profiles.sort_unstable_by_key(|packed| packed.profile);
        Ok(LocalProfiles { packed_profiles })
    }

    /// Unpacks profiles so that they are compared by the whole input's frequencies. `records` lists
    /// each profile's rows, if the task has the records themselves.
    pub(super) fn unpack(
        &self,
        local: &LocalProfiles,
        records: Option<Lists<RecordId>>,
    ) -> Profiles {
        self.counted(self.uncounted(&local.packed_profiles, records), &local.packed_profiles)
    }

    /// Unpacks the profiles' values, and ignores the counts that they carry.
    pub(super) fn uncounted(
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

    /// Gives unpacked profiles the frequencies that are rebuilt from the counts in their packed
    /// form.
    pub(super) fn counted(
        &self,
        profiles: Profiles,
        packed_profiles: &[PackedProfile],
    ) -> Profiles {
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
                CountTable::new(&counts, self.plan.sum(total), |place| {
                    keys.items()[place as usize]
                }),
            )
        };
        let frequencies = Frequencies::given(self.layout.count_tables.iter().map(count_table));
        profiles.counted_by(Some(&frequencies))
    }
}

/// Returns the hashes that each value of a field is counted under, such as one for each word.
pub(super) fn keys_by_value(field: &Field, counted: Counted) -> Lists<u64> {
    field.values.iter().map(|value| counted.keys(value)).collect()
}
