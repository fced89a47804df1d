//! Groups records that are equal after cleaning into **profiles**.
//!
//! Later stages see only profiles, so a record that is repeated a thousand times costs them no more
//! than a single record.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::quality::FixedState;
use indexmap::IndexSet;
use rayon::prelude::*;

use super::frequencies::Share;
use super::marks::MarkPositions;
use super::{Counted, Field, Frequencies, MISSING, Recipe, RecordFields};
use crate::Result;
use crate::base::ids::{Id, ProfileId, RecordId, RecordPair};
use crate::base::packed::{Lists, prefetch};
use crate::io::table::{Table, Texts};

/// All the fields of a run, with one row for each profile. Profiles are sorted by the first field,
/// so that similar names lie close together and their ids do not depend on the input's order.
pub(crate) struct Profiles {
    pub(super) recipes: IndexSet<Recipe>,
    pub(super) fields: Vec<Field>,
    marks: MarkPositions,
    /// The table rows that belong to each profile, in the table's canonical order.
    pub records: Lists<RecordId>,
}

impl Profiles {
    /// Groups equal records into profiles, if `collapse` is true.
    ///
    /// A record with no value at all always gets a profile to itself. So do two equal records that
    /// form one of the `decided` pairs, because a user's decision must be able to separate them,
    /// and so does each record of a distinct source.
    pub fn new(
        table: &Table,
        cleaned: RecordFields,
        collapse: bool,
        decided: &[RecordPair],
    ) -> Self {
        let RecordFields { recipes, mut fields } = cleaned;
        let are_equal =
            |&&(a, b): &&RecordPair| fields.iter().all(|field| field.cells[a] == field.cells[b]);
        let alone: HashSet<RecordId> =
            decided.iter().filter(are_equal).flat_map(|&(a, b)| [a, b]).collect();
        let lead = |row: RecordId| {
            fields.first().and_then(|field| field.first(ProfileId(row.0))).unwrap_or(MISSING)
        };
        let mut keyed: Vec<u64> = table
            .order
            .par_iter()
            .enumerate()
            .map(|(rank, &row)| u64::from(lead(row).0) << 32 | rank as u64)
            .collect();
        keyed.par_sort_unstable();
        let rows: Vec<RecordId> =
            keyed.par_iter().map(|&key| table.order[key as u32 as usize]).collect();
        // Put every field's rows in order of name. Records with equal names then lie side by side,
        // and comparing them stays within the processor's cache.
        fields.par_iter_mut().for_each(|field| field.keep(&rows));

        let cells = |position: u32| fields.iter().map(move |field| field.cells[position as usize]);
        let mut positions: Vec<u32> = (0..rows.len() as u32).collect();
        let namesakes =
            positions.par_chunk_by_mut(|&a, &b| keyed[a as usize] >> 32 == keyed[b as usize] >> 32);
        namesakes.for_each(|positions| positions.sort_by(|&a, &b| cells(a).cmp(cells(b))));
        let marks = MarkPositions::of(&recipes);
        let may_collapse = |position: u32| {
            cells(position).take(marks.first).any(|cell| cell != MISSING)
                && marks.source.is_none_or(|at| fields[at].cells[position as usize] == MISSING)
                && !alone.contains(&rows[position as usize])
        };
        let are_copies = |a: u32, b: u32| {
            collapse && cells(a).eq(cells(b)) && may_collapse(a) && may_collapse(b)
        };
        let starts_profile = |&at: &usize| {
            at == 0 || at == positions.len() || !are_copies(positions[at - 1], positions[at])
        };
        let starts = (0..=positions.len()).into_par_iter().filter(starts_profile).collect();
        let positions = Lists::from_parts(starts, positions);

        let firsts: Vec<u32> = positions.iter().map(|positions| positions[0]).collect();
        fields.par_iter_mut().for_each(|field| field.keep(&firsts));
        let records = positions.par_map(|&position| rows[position as usize]);
        Self::of_fields(recipes, fields, records)
    }

    /// Makes a profile of each record, without grouping. Profiles are ordered by record id as
    /// Splink orders them, which decides the left and right of a pair. With several sources, Splink
    /// compares even numeric ids as text.
    pub fn as_they_are(table: &Table, cleaned: RecordFields) -> Result<Self> {
        let mut rows = table.order.clone();
        if table.ids.dtype().is_string() || table.sources.len() > 1 {
            let ids = Texts::of(&table.ids)?;
            rows.par_sort_by_key(|&row| {
                (&table.sources[table.source_of(row)].name, ids.get(row.index()))
            });
        }
        Ok(Self::restore(cleaned, rows.into_iter().map(|row| [row]).collect()))
    }

    /// Rebuilds the profiles that an earlier run made, given the records of each.
    pub fn restore(cleaned: RecordFields, records: Lists<RecordId>) -> Self {
        let RecordFields { recipes, mut fields } = cleaned;
        let firsts: Vec<RecordId> = records.iter().map(|rows| rows[0]).collect();
        fields.par_iter_mut().for_each(|field| field.keep(&firsts));
        Self::of_fields(recipes, fields, records)
    }

    /// Copies chosen profiles of several sets, which must have the same recipes, into one set in which
    /// they can be compared. Only the `wanted` fields are copied, and the others must not be read.
    pub fn gathered(parts: &[(&Self, &[ProfileId])], wanted: &[bool]) -> Self {
        let gather = |(position, &is_wanted): (usize, &bool)| {
            let (mut texts, mut counts) = (Vec::new(), Vec::new());
            for &(profiles, chosen) in parts.iter().filter(|_| is_wanted) {
                let field = &profiles.fields[position];
                field.prefetch(chosen);
                let held = Vec::from_iter(chosen.iter().map(|&profile| field.values_of(profile)));
                field.values.prefetch(held.iter().copied().flatten().map(|value| value.0));
                texts.extend(held.iter().copied().flatten().map(|&value| &field.values[value]));
                counts.extend(held.iter().map(|values| values.len()));
            }
            Field::of_cleaned(texts, counts)
        };
        let count = parts.iter().map(|(_, chosen)| chosen.len()).sum();
        let records = RecordId::all(count).map(|row| [row]).collect();
        let fields = wanted.iter().enumerate().map(gather).collect();
        Self::of_fields(parts[0].0.recipes.clone(), fields, records)
    }

    pub(super) fn of_fields(
        recipes: IndexSet<Recipe>,
        fields: Vec<Field>,
        records: Lists<RecordId>,
    ) -> Self {
        Self { marks: MarkPositions::of(&recipes), recipes, fields, records }
    }

    pub fn field(&self, position: usize) -> &Field {
        &self.fields[position]
    }

    /// Attaches `frequencies` to every field. Counts of values and words are then recorded there,
    /// or read from there if the frequencies are frozen.
    pub fn counted_by(mut self, frequencies: Option<&Arc<Frequencies>>) -> Self {
        for (position, field) in self.fields.iter_mut().enumerate() {
            field.share = frequencies
                .map(|frequencies| Share { frequencies: frequencies.clone(), field: position });
        }
        self
    }

    pub fn fields(&self) -> impl Iterator<Item = (&Recipe, &Field)> {
        self.recipes.iter().zip(&self.fields)
    }

    /// Returns a hash of all the profiles, which is equal for inputs that would be scored alike. It
    /// can be compared only within one build of the program.
    pub fn digest(&self) -> u64 {
        let hasher = FixedState::default();
        let digest = |field: &Field| hasher.hash_one((&field.values, &field.cells, &field.sets));
        hasher.hash_one((self.fields.par_iter().map(digest).collect::<Vec<_>>(), &self.records))
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = ProfileId> + Clone + use<> {
        ProfileId::all(self.len())
    }

    /// Returns the profiles that have more than one record.
    pub fn repeated(&self) -> Vec<ProfileId> {
        self.ids().filter(|&profile| self.records[profile].len() > 1).collect()
    }

    /// Returns the profile of each row of the table.
    pub fn of_rows(&self) -> Vec<ProfileId> {
        let mut profiles = vec![ProfileId::NONE; self.records.items().len()];
        self.records.entries().for_each(|(profile, &row)| profiles[row] = profile);
        profiles
    }

    /// Returns how many fields a profile has a value in, leaving its marks aside.
    pub fn completeness(&self, profile: ProfileId) -> usize {
        self.fields[..self.marks.first].iter().filter(|field| field.cell(profile).is_some()).count()
    }

    /// Whether a profile is an entry: a record of a source that has no duplicates.
    pub fn is_entry(&self, profile: ProfileId) -> bool {
        self.marks.source.is_some_and(|at| self.fields[at].cell(profile).is_some())
    }
}

impl Index<&Recipe> for Profiles {
    type Output = Field;

    fn index(&self, recipe: &Recipe) -> &Field {
        &self.fields[self.recipes.get_index_of(recipe).expect("every recipe is planned before use")]
    }
}

impl IndexMut<&Recipe> for Profiles {
    fn index_mut(&mut self, recipe: &Recipe) -> &mut Field {
        &mut self.fields
            [self.recipes.get_index_of(recipe).expect("every recipe is planned before use")]
    }
}

/// A rough guess at which organisation or person, the **owner**, each profile belongs to. It serves
/// to count how many different parties share a value: a buyer that is listed 5,000 times, in 20
/// spellings, does not make its address common.
pub(crate) struct Owners(Vec<u32>);

impl Owners {
    /// Gives one owner to profiles whose names start alike. `names` must be the field that the
    /// profiles are sorted by, which is their first.
    pub fn by_name(names: &Field) -> Self {
        let stem = |profile| Self::stem(names, profile);
        let mut owner = 0;
        let owner_of = |profile: ProfileId| {
            let same = profile.0 > 0
                && stem(profile).is_some()
                && stem(profile) == stem(ProfileId(profile.0 - 1));
            owner += u32::from(!same);
            owner
        };
        Self(names.profiles().map(owner_of).collect())
    }

    /// Returns the first four characters of a profile's name, which decide its owner.
    pub fn stem(names: &Field, profile: ProfileId) -> Option<&str> {
        const LETTERS: usize = 4;
        let name = &names.values[names.first(profile)?];
        let end = name.char_indices().nth(LETTERS).map_or(name.len(), |(end, _)| end);
        Some(name[..end].trim_end())
    }

    pub fn one_each(profiles: usize) -> Self {
        Self((1..=profiles as u32).collect())
    }

    /// Counts the owners that hold each key in `0..count`, given each profile's keys.
    ///
    /// The result is an effective count, the inverse Simpson index. If one owner has 98 of a key's
    /// 100 profiles, the key counts as having about one owner.
    pub fn count<K: IntoIterator<Item: Id>>(
        &self,
        count: usize,
        keys: impl Fn(ProfileId) -> K,
    ) -> Vec<u32> {
        #[derive(Clone, Copy, Default)]
        struct Tally {
            /// The owner of the latest profile with this key. An owner's profiles are consecutive,
            /// so only that owner's count need be kept.
            last_owner: u32,
            last_count: u32,
            sum: u32,
            sum_of_squares: f32,
        }
        const PREFETCH_DISTANCE: usize = 16;
        let mut tallies = vec![Tally::default(); count];
        for (profile, &owner) in ProfileId::each(&self.0) {
            let ahead = ProfileId::new((profile.index() + PREFETCH_DISTANCE).min(self.0.len() - 1));
            keys(ahead).into_iter().for_each(|key| prefetch(&tallies, key.into_index()));
            for key in keys(profile) {
                let tally = &mut tallies[key.into_index()];
                if std::mem::replace(&mut tally.last_owner, owner) != owner {
                    tally.last_count = 0;
                }
                tally.sum_of_squares += (2 * tally.last_count + 1) as f32;
                tally.last_count += 1;
                tally.sum += 1;
            }
        }
        let effective =
            |tally: &Tally| ((tally.sum as f32).powi(2) / tally.sum_of_squares).round() as u32;
        tallies.iter().map(effective).collect()
    }

    /// Returns how many owners hold each of a field's values.
    pub fn per_value(&self, field: &Field) -> Vec<u32> {
        let values = field.values.len();
        let count = || {
            (self.count(values, |profile| field.values_of(profile).iter().copied()), values as u64)
        };
        field.counts_by_value(Counted::OwnersPerValue, count).0
    }

    /// Returns how many owners hold each value, capped at 255. One byte for each value takes a
    /// quarter of the cache that [`Self::per_value`] does.
    pub fn few_per_value(&self, field: &Field) -> Vec<u8> {
        self.per_value(field).iter().map(|&count| count.try_into().unwrap_or(u8::MAX)).collect()
    }
}
