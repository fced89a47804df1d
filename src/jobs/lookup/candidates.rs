//! Takes queries, and gives each one's candidates: the entries that it may be, with the weight of
//! their names and the levels of their other values.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::MatchModel;
use super::context::Context;
use super::index::Index;
use super::queries::Queries;
use crate::base::ids::{EntityId, ProfileId, RecordId, ValueId};
use crate::prepare::field::Query;
use crate::score::block::search::resident::Scratch;
use crate::score::compare::Pattern;
use crate::score::compare::mention::{Mention, MentionFeatures, Rivals};

/// How many entries a query keeps by their names.
pub(crate) const MOST_CANDIDATES: usize = 20;
/// How many records that have one name are weighed, and how many are looked through for those.
const MOST_HOLDERS: usize = 64;
const MOST_HOLDERS_READ: usize = 4096;
/// The same for one entry's records, and for one record's names.
const MOST_PER_ENTRY: usize = 8;

/// What plainly another name weighs. Names change, so a shared identifier can outweigh it.
const WEIGHT_OF_OTHER_NAME: f32 = -13.0;
const WEIGHT_OF_NO_NAME: f32 = -7.0;

#[derive(Clone, Copy)]
pub(super) struct Weighed {
    pub entry: EntityId,
    pub profile: ProfileId,
    /// Which of the query's names is closest to which of the entry's, if both have any.
    pub names: Option<(usize, ValueId)>,
    pub name_weight: f32,
    pub levels: Pattern,
}

/// A name of a profile, as a query mentions it.
pub(super) struct Seen {
    pub profile: ProfileId,
    pub names: (usize, ValueId),
    pub values: [f32; MentionFeatures::COUNT],
    is_sibling: bool,
}

/// One thread's way from queries to candidates.
pub(super) struct Finder<'a> {
    index: &'a Index,
    model: &'a MatchModel,
    queries: &'a Queries,
    scratch: Scratch,
}

impl<'a> Finder<'a> {
    pub fn new(index: &'a Index, model: &'a MatchModel, queries: &'a Queries) -> Self {
        Self { index, model, queries, scratch: Scratch::default() }
    }

    /// For each of some queries. The `forced` profiles are among every one's.
    pub fn find(&mut self, rows: &[RecordId], forced: &[ProfileId]) -> Vec<Vec<Weighed>> {
        let mut all = Vec::from_iter(rows.iter().map(|&row| self.by_name(row, forced)));
        if let Some(details) = &self.queries.details {
            let pairs = rows
                .iter()
                .zip(&all)
                .flat_map(|(&row, own)| own.iter().map(move |own| (row, own.profile)));
            let levels = details.index.compare(&details.profiles, &Vec::from_iter(pairs));
            all.iter_mut().flatten().zip(levels).for_each(|(own, levels)| own.levels = levels);
        }
        all
    }

    fn by_name(&mut self, row: RecordId, forced: &[ProfileId]) -> Vec<Weighed> {
        let index = self.index;
        let sharing = self.queries.details.iter().flat_map(|details| &details.sharing[row]);
        let wanted = Vec::from_iter(sharing.chain(forced).copied());
        let weighed = |profile, names, name_weight| Weighed {
            entry: index.entry_of[profile],
            profile,
            names,
            name_weight,
            levels: Pattern::NONE,
        };
        let trees = index.config.mention_trees();
        let mut all = Vec::new();
        self.features(row, &wanted, |seen| {
            let mut weight = MentionFeatures::weight(trees, &seen.values);
            if seen.is_sibling {
                weight = weight.min(WEIGHT_OF_OTHER_NAME);
            }
            if wanted.contains(&seen.profile) {
                weight = weight.max(WEIGHT_OF_OTHER_NAME);
            }
            all.push(weighed(seen.profile, Some(seen.names), weight));
        });
        let is_unnamed = |profile: &&ProfileId| all.iter().all(|own| own.profile != **profile);
        let unnamed = Vec::from_iter(wanted.iter().filter(is_unnamed));
        all.extend(unnamed.into_iter().map(|&profile| weighed(profile, None, WEIGHT_OF_NO_NAME)));
        keep_best(all, &wanted)
    }

    /// Shows `look` each name that a query may mention, with each profile that has it. The `wanted`
    /// profiles' names are among those.
    pub fn features(&mut self, row: RecordId, wanted: &[ProfileId], mut look: impl FnMut(Seen)) {
        let index = self.index;
        let field = index.name_field();
        let stated_places = self.queries.stated_places(row, index);
        for (at, raw) in self.queries.names(row).iter().enumerate() {
            let Some(query) = index.query(raw) else { continue };
            let context = Context::of(raw, &query, &stated_places, index, self.model);
            let held = self.held_names(&query, &context, wanted);
            let by_name = Vec::from_iter(held.chunk_by(|a, b| a.0 == b.0).map(|holders| {
                let name = holders[0].0;
                (Mention::of(&query, &field.values[name], &field.words().of_value[name]), holders)
            }));
            let rivals_of = |mention, entry| {
                let is_rival = |&(_, other): &(ValueId, ProfileId)| index.entry_of[other] != entry;
                let others = by_name.iter().filter(|(_, holders)| holders.iter().any(is_rival));
                Rivals::of(mention, others.map(|(other, _)| other))
            };
            for (mention, holders) in &by_name {
                let features = MentionFeatures::of(mention, &query, &context.surroundings);
                let is_sibling = mention.names_a_sibling(&query);
                for &(name, profile) in *holders {
                    let holder = context.holder(mention, name, profile);
                    let rivals = rivals_of(mention, index.entry_of[profile]);
                    let values =
                        features.values(mention, &query, &context.surroundings, &holder, rivals);
                    look(Seen { profile, names: (at, name), values, is_sibling });
                }
            }
        }
    }

    /// The names to weigh, each with its holders, in order.
    fn held_names(
        &mut self,
        query: &Query,
        context: &Context,
        wanted: &[ProfileId],
    ) -> Vec<(ValueId, ProfileId)> {
        let field = self.index.name_field();
        let mut held = Vec::new();
        for name in self.index.names.search(query, field, &mut self.scratch) {
            match &self.index.names.holders[name] {
                few if few.len() <= MOST_PER_ENTRY => {
                    held.extend(few.iter().map(|&own| (name, own)))
                }
                many => held.extend(self.some_of(many, context).map(|own| (name, own))),
            }
        }
        for &profile in wanted {
            held.extend(
                field.values_of(profile).iter().take(MOST_PER_ENTRY).map(|&name| (name, profile)),
            );
        }
        held.sort_unstable();
        held.dedup();
        held
    }

    /// Those in the query's town come first.
    fn some_of(&self, holders: &[ProfileId], context: &Context) -> impl Iterator<Item = ProfileId> {
        let all = holders.iter().copied().take(MOST_HOLDERS_READ);
        let near = all.clone().filter(|&profile| context.names_town_of(profile));
        let mut counts = HashMap::<EntityId, usize>::default();
        let is_among_first_of_entry = move |&profile: &ProfileId| {
            let count = counts.entry(self.index.entry_of[profile]).or_default();
            *count += 1;
            *count <= MOST_PER_ENTRY
        };
        near.chain(all).filter(is_among_first_of_entry).take(MOST_HOLDERS)
    }

    /// How a candidate's name is found in its query, in words for people.
    pub fn describe(&self, row: RecordId, candidate: &Weighed) -> Option<String> {
        let (at, name) = candidate.names?;
        let field = self.index.name_field();
        let query = self.index.query(&self.queries.names(row)[at])?;
        Some(
            Mention::of(&query, &field.values[name], &field.words().of_value[name])
                .describe(&query),
        )
    }
}

/// Each profile once, by its best name. Past [`MOST_CANDIDATES`] entries, only the `wanted` stay
/// and those that tie with the best, which other values may tell apart.
fn keep_best(mut all: Vec<Weighed>, wanted: &[ProfileId]) -> Vec<Weighed> {
    let heaviest_first = |a: &Weighed, b: &Weighed| b.name_weight.total_cmp(&a.name_weight);
    all.sort_by(|a, b| a.profile.cmp(&b.profile).then(heaviest_first(a, b)));
    all.dedup_by_key(|own| own.profile);
    all.sort_by(heaviest_first);
    let best = all.first().map_or(0.0, |own| own.name_weight);
    let mut entries = IndexSet::new();
    all.retain(|own| {
        let (rank, _) = entries.insert_full(own.entry);
        rank < MOST_CANDIDATES || own.name_weight > best - 1.0 || wanted.contains(&own.profile)
    });
    all
}
