//! Finds the entries that a query may be, and gathers the evidence for each: a weight for how well
//! the names agree, and a comparison level for each other value. [`rank`](super::rank) turns that
//! evidence into probabilities.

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

/// How many entries are kept for a query on the strength of their names.
pub(crate) const MOST_CANDIDATES: usize = 20;
/// When many records share a name, at most this many of them are weighed against a query.
const MOST_HOLDERS: usize = 64;
/// When many records share a name, those to be weighed are chosen from the first this many.
const MOST_HOLDERS_READ: usize = 4096;
/// At most this many of one entry's records are weighed for one name. It also limits how many names
/// are weighed for a record that was found by something other than its name.
const MOST_PER_ENTRY: usize = 8;

/// The match weight of two names that are plainly different. Organisations change their names, so
/// the weight is mild enough for a shared identifier to outweigh it.
const WEIGHT_OF_OTHER_NAME: f32 = -13.0;
/// The match weight that stands in for the names' when the query or the entry has no name.
const WEIGHT_OF_NO_NAME: f32 = -7.0;
/// A candidate whose name weight is within this many bits of the best counts as tied with the best.
const TIE_MARGIN: f32 = 1.0;

/// One of the register's records, with the evidence that a query refers to it.
#[derive(Clone, Copy)]
pub(super) struct Weighed {
    pub entry: EntityId,
    pub profile: ProfileId,
    /// The two names that agree best: a position among the query's names, and one of the record's
    /// names. It is `None` if either side has no name.
    pub names: Option<(usize, ValueId)>,
    pub name_weight: f32,
    pub levels: Pattern,
}

/// One name of one of the register's records, compared with one name of a query.
pub(super) struct Seen {
    pub profile: ProfileId,
    pub names: (usize, ValueId),
    /// The features from which the name model computes a weight.
    pub values: [f32; MentionFeatures::COUNT],
    is_sibling: bool,
    /// Whether the names need another value to bear them out. That is so of two trading names,
    /// which unrelated firms share, and of two names whose legal forms are of different countries.
    needs_support: bool,
}

/// Finds the candidates for queries. It holds scratch space, so each thread needs a separate one.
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

    /// Returns the candidates of each query in `rows`. The `forced` profiles are made candidates of
    /// every query, even if the search would not find them.
    pub fn find(&mut self, rows: &[RecordId], forced: &[ProfileId]) -> Vec<Vec<Weighed>> {
        let mut by_query = Vec::from_iter(rows.iter().map(|&row| self.find_by_name(row, forced)));
        if let Some(details) = &self.queries.details {
            let pairs = rows.iter().zip(&by_query).flat_map(|(&row, found)| {
                found.iter().map(move |candidate| (row, candidate.profile))
            });
            let levels = details.index.compare(&details.profiles, &Vec::from_iter(pairs));
            by_query
                .iter_mut()
                .flatten()
                .zip(levels)
                .for_each(|(candidate, levels)| candidate.levels = levels);
        }
        by_query
    }

    fn find_by_name(&mut self, row: RecordId, forced: &[ProfileId]) -> Vec<Weighed> {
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
        let mut candidates = Vec::new();
        self.features(row, &wanted, |seen| {
            let mut weight = MentionFeatures::weight(trees, &seen.values);
            if seen.is_sibling {
                weight = weight.min(WEIGHT_OF_OTHER_NAME);
            }
            if seen.needs_support {
                weight = weight.min(WEIGHT_OF_NO_NAME);
            }
            if wanted.contains(&seen.profile) {
                weight = weight.max(WEIGHT_OF_OTHER_NAME);
            }
            candidates.push(weighed(seen.profile, Some(seen.names), weight));
        });
        let is_unnamed = |profile: &&ProfileId| {
            candidates.iter().all(|candidate| candidate.profile != **profile)
        };
        let unnamed = Vec::from_iter(wanted.iter().filter(is_unnamed));
        candidates
            .extend(unnamed.into_iter().map(|&profile| weighed(profile, None, WEIGHT_OF_NO_NAME)));
        keep_best(candidates, &wanted)
    }

    /// Calls `look` for each name that a query may mention, once with each profile that has the
    /// name. The names of the `wanted` profiles are included even if the search does not find them.
    pub fn features(&mut self, row: RecordId, wanted: &[ProfileId], mut look: impl FnMut(Seen)) {
        let index = self.index;
        let field = index.name_field();
        let stated_places = self.queries.stated_places(row, index);
        for (position, raw) in self.queries.names(row).iter().enumerate() {
            let Some(query) = index.query(raw) else { continue };
            let is_further = position > 0 && query.forms.is_empty();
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
                    let is_trading_name = is_further && field.first(profile) != Some(name);
                    look(Seen {
                        profile,
                        names: (position, name),
                        values,
                        is_sibling,
                        needs_support: is_trading_name || context.has_foreign_form(profile),
                    });
                }
            }
        }
    }

    /// Returns the names to weigh against a query, each paired with a profile that has it, sorted
    /// and without repeats.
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
                    held.extend(few.iter().map(|&profile| (name, profile)))
                }
                many => {
                    held.extend(self.holders_to_weigh(many, context).map(|profile| (name, profile)))
                }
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

    /// Chooses which profiles to weigh among the many that share a name. Profiles in the query's
    /// town come first.
    fn holders_to_weigh(
        &self,
        holders: &[ProfileId],
        context: &Context,
    ) -> impl Iterator<Item = ProfileId> {
        let read = holders.iter().copied().take(MOST_HOLDERS_READ);
        let in_town = read.clone().filter(|&profile| context.names_town_of(profile));
        let mut counts = HashMap::<EntityId, usize>::default();
        let is_among_first_of_entry = move |&profile: &ProfileId| {
            let count = counts.entry(self.index.entry_of[profile]).or_default();
            *count += 1;
            *count <= MOST_PER_ENTRY
        };
        in_town.chain(read).filter(is_among_first_of_entry).take(MOST_HOLDERS)
    }

    /// Describes, for a person to read, how a candidate's name appears in the query.
    pub fn describe(&self, row: RecordId, candidate: &Weighed) -> Option<String> {
        let (position, name) = candidate.names?;
        let field = self.index.name_field();
        let query = self.index.query(&self.queries.names(row)[position])?;
        Some(
            Mention::of(&query, &field.values[name], &field.words().of_value[name])
                .describe(&query),
        )
    }
}

/// Keeps each profile once, with its best name, and then keeps the best [`MOST_CANDIDATES`]
/// entries. Beyond that limit it still keeps the `wanted` profiles, and those that tie with the
/// best, because other values may tell them apart.
fn keep_best(mut candidates: Vec<Weighed>, wanted: &[ProfileId]) -> Vec<Weighed> {
    let heaviest_first = |a: &Weighed, b: &Weighed| b.name_weight.total_cmp(&a.name_weight);
    candidates.sort_by(|a, b| a.profile.cmp(&b.profile).then(heaviest_first(a, b)));
    candidates.dedup_by_key(|candidate| candidate.profile);
    candidates.sort_by(heaviest_first);
    let best = candidates.first().map_or(0.0, |candidate| candidate.name_weight);
    let mut entries = IndexSet::new();
    candidates.retain(|candidate| {
        let (rank, _) = entries.insert_full(candidate.entry);
        rank < MOST_CANDIDATES
            || candidate.name_weight > best - TIE_MARGIN
            || wanted.contains(&candidate.profile)
    });
    candidates
}
