//! Finds the entries that a query may be, and gathers the evidence for each: a weight for how well
//! the names agree, and a comparison level for each other value. [`rank`](super::rank) turns that
//! evidence into probabilities.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::MatchModel;
use super::context::Context;
use super::index::Index;
use super::queries::Queries;
use super::rank::Weights;
use super::rules::Ruling;
use super::traits::{self, Described};
use super::wallets;
use crate::base::ids::{EntityId, ProfileId, RecordId, ValueId};
use crate::prepare::field::Query;
use crate::score::block::search::resident::Scratch;
use crate::score::compare::Pattern;
use crate::score::compare::mention::{FeatureRows, Mention, MentionFeatures, Readings, Rivals};
use crate::score::model::correction::{Corrector, Shift};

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
const WEIGHT_OF_UNLIKE_NAME: f32 = -13.0;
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
    /// The match weight of the names, which is a blend of the `readings`.
    pub name_weight: f32,
    pub readings: Readings,
    pub levels: Pattern,
    /// What answers on other queries add to the weight.
    pub shift: Shift,
}

/// One name of one of the register's records, compared with one name of a query.
pub(super) struct Seen<'a> {
    pub query: &'a Query<'a>,
    pub mention: &'a Mention<'a>,
    pub profile: ProfileId,
    pub names: (usize, ValueId),
    /// The features from which the name model computes a weight.
    pub values: [f32; MentionFeatures::COUNT],
    is_sibling: bool,
    /// Whether the names need another value to bear them out. That is so of two trading names,
    /// which unrelated firms share, of two names whose legal forms are of different countries, and
    /// of a query that is in a country where the entry is not.
    needs_support: bool,
}

impl Seen<'_> {
    /// Returns the most that the names may weigh, whatever the trees make of them.
    fn highest_weight(&self) -> f32 {
        match (self.is_sibling, self.needs_support) {
            (true, _) => WEIGHT_OF_UNLIKE_NAME,
            (_, true) => WEIGHT_OF_NO_NAME,
            _ => f32::MAX,
        }
    }
}

/// Finds the candidates for queries. It holds scratch space, so each thread needs a separate one.
pub(super) struct Finder<'a> {
    index: &'a Index,
    model: &'a MatchModel,
    queries: &'a Queries,
    scratch: Scratch,
    /// The model's correction, with the weights that it corrects.
    corrector: Option<(Corrector, Weights)>,
    /// The traits of the names that have been weighed. They are gathered only while this is `Some`.
    described: Option<HashMap<NamesOf, Described>>,
}

/// A query, a profile, and the two names of theirs that were compared.
type NamesOf = (RecordId, ProfileId, (usize, ValueId));

impl<'a> Finder<'a> {
    pub fn new(index: &'a Index, model: &'a MatchModel, queries: &'a Queries) -> Self {
        let corrector = model.correction.as_ref().map(|correction| {
            let weights = Weights::of(model, queries);
            (Corrector::new(correction, &traits::layout(&weights)), weights)
        });
        Self { index, model, queries, scratch: Scratch::default(), corrector, described: None }
    }

    /// Returns the candidates of each query in `rows`. The `forced` profiles are made candidates of
    /// every query, even if the search would not find them.
    pub fn find(&mut self, rows: &[RecordId], forced: &[ProfileId]) -> Vec<Vec<Weighed>> {
        let Some(taught) = self.corrector.take() else { return self.uncorrected(rows, forced) };
        let (corrector, weights) = &taught;
        let corrected = |(candidate, described): (Weighed, Option<Described>)| {
            let shift = described.map(|Described { traits, kind }| Shift {
                by_traits: corrector.by_traits(&traits, weights.weight_alone(&candidate)),
                by_kind: corrector.by_kind(kind),
            });
            Weighed { shift: shift.unwrap_or_default(), ..candidate }
        };
        let by_query = self.with_traits(rows, forced, weights).into_iter();
        let by_query = by_query.map(|found| found.into_iter().map(corrected).collect()).collect();
        self.corrector = Some(taught);
        by_query
    }

    /// Finds the candidates without any correction, each with its traits. A candidate has none if
    /// either side has no name, or if a rule has weighed it.
    pub fn with_traits(
        &mut self,
        rows: &[RecordId],
        forced: &[ProfileId],
        weights: &Weights,
    ) -> Vec<Vec<(Weighed, Option<Described>)>> {
        self.described = Some(HashMap::default());
        let by_query = self.uncorrected(rows, forced);
        let mut all = self.described.take().unwrap_or_default();
        let mut describe = |row, candidate: Weighed| {
            let found =
                candidate.names.and_then(|names| all.remove(&(row, candidate.profile, names)));
            (candidate, found.map(|described| described.completed(&candidate, weights)))
        };
        let describe_all = |(&row, found): (_, Vec<Weighed>)| {
            found.into_iter().map(|candidate| describe(row, candidate)).collect()
        };
        rows.iter().zip(by_query).map(describe_all).collect()
    }

    fn uncorrected(&mut self, rows: &[RecordId], forced: &[ProfileId]) -> Vec<Vec<Weighed>> {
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
        for (&row, candidates) in rows.iter().zip(&mut by_query) {
            self.obey_rules(row, candidates, forced);
        }
        by_query
    }

    pub fn ruling(&self, row: RecordId, entry: EntityId) -> Option<Ruling<'a>> {
        self.queries.marks.ruling(row, entry, &self.index.marks)
    }

    /// Gives the candidates that a rule speaks of its weight, and drops those that it forbids
    /// unless they are `forced`. Other values count only where several entries are aliased.
    fn obey_rules(&self, row: RecordId, candidates: &mut Vec<Weighed>, forced: &[ProfileId]) {
        let has_rivals = self.queries.marks.aliased(row, &self.index.marks).len() > 1;
        candidates.retain_mut(|candidate| {
            let Some(ruling) = self.ruling(row, candidate.entry) else { return true };
            let levels = if has_rivals { candidate.levels } else { Pattern::NONE };
            let readings = Readings::both(ruling.weight());
            *candidate = Weighed { levels, ..self.weighed(candidate.profile, None, readings) };
            ruling == Ruling::Aliased || forced.contains(&candidate.profile)
        });
    }

    fn find_by_name(&mut self, row: RecordId, forced: &[ProfileId]) -> Vec<Weighed> {
        let sharing = self.queries.details.iter().flat_map(|details| &details.sharing[row]);
        let aliased = self.queries.marks.aliased(row, &self.index.marks).iter().take(MOST_HOLDERS);
        let wanted = Vec::from_iter(sharing.chain(aliased).chain(forced).copied());
        let mut candidates = self.weigh_names(row, &wanted);
        let is_unnamed = |profile: &&ProfileId| {
            candidates.iter().all(|candidate| candidate.profile != **profile)
        };
        let unnamed = Vec::from_iter(wanted.iter().filter(is_unnamed));
        let no_name = |&profile| self.weighed(profile, None, Readings::both(WEIGHT_OF_NO_NAME));
        candidates.extend(unnamed.into_iter().map(no_name));
        keep_best(candidates, &wanted)
    }

    /// Returns a candidate for each name that [`Self::features`] compares with a query.
    fn weigh_names(&mut self, row: RecordId, wanted: &[ProfileId]) -> Vec<Weighed> {
        let mut rows = FeatureRows::default();
        let mut compared = Vec::new();
        let mut limits = Vec::new();
        let mut described = self.described.take();
        self.features(row, wanted, |seen| {
            if let Some(described) = &mut described {
                described.insert((row, seen.profile, seen.names), Described::of(&seen));
            }
            let is_wanted = wanted.contains(&seen.profile);
            let lowest = if is_wanted { WEIGHT_OF_UNLIKE_NAME } else { f32::MIN };
            rows.push(&seen.values);
            compared.push((seen.profile, seen.names));
            limits.push((lowest, seen.highest_weight()));
        });
        self.described = described;
        let weights = |trees| {
            let limited = rows.weights(trees).zip(&limits);
            limited.map(|(weight, &(lowest, highest))| weight.clamp(lowest, highest))
        };

        let config = &self.index.config;
        let mut readings = Vec::from_iter(weights(config.mention_trees()).map(Readings::both));
        let may_be_other_name = self.model.expects_other_names()
            && !config.other_name_trees().is_empty()
            && !readings.iter().any(Readings::is_sure_mention);
        if may_be_other_name {
            for (readings, weight) in readings.iter_mut().zip(weights(config.other_name_trees())) {
                readings.as_other_name = weight;
            }
        }
        let weighed = |((profile, names), readings)| self.weighed(profile, Some(names), readings);
        compared.into_iter().zip(readings).map(weighed).collect()
    }

    fn weighed(
        &self,
        profile: ProfileId,
        names: Option<(usize, ValueId)>,
        readings: Readings,
    ) -> Weighed {
        Weighed {
            entry: self.index.entry_of[profile],
            profile,
            names,
            name_weight: readings.blend(self.model.other_name_share as f32),
            readings,
            levels: Pattern::NONE,
            shift: Shift::default(),
        }
    }

    /// Calls `look` for each name that a query may mention, once with each profile that has the
    /// name. The names of the `wanted` profiles are included even if the search does not find them.
    pub fn features(&mut self, row: RecordId, wanted: &[ProfileId], mut look: impl FnMut(Seen)) {
        let index = self.index;
        let field = index.name_field();
        let stated_places = self.queries.stated_places(row, index);
        for (position, raw) in self.queries.names(row).iter().enumerate() {
            let Some((raw, query)) = self.read(raw) else { continue };
            let is_further = position > 0 && query.forms.is_empty();
            let context = Context::of(raw, &query, &stated_places, index, self.model);
            let held = self.held_names(&query, &context, wanted);
            let same_name = || held.chunk_by(|a, b| a.0 == b.0);
            let names = same_name().map(|holders| holders[0].0);
            let gram_shares = index.names.gram_shares(&query, names, &mut self.scratch);
            let by_name = Vec::from_iter(same_name().zip(gram_shares).map(|(holders, shares)| {
                let name = holders[0].0;
                let mention =
                    Mention::of(&query, &field.values[name], &field.words().of_value[name]);
                (mention.with_gram_shares(shares), holders)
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
                        query: &query,
                        mention,
                        profile,
                        names: (position, name),
                        values,
                        is_sibling,
                        needs_support: is_trading_name
                            || context.has_foreign_form(profile)
                            || context.is_abroad(mention, profile),
                    });
                }
            }
        }
    }

    /// Returns the part of a query's name that is looked up, both as written and cleaned. In a
    /// payment through a wallet, that part is the merchant's.
    fn read<'r>(&self, raw: &'r str) -> Option<(&'r str, Query<'a>)> {
        let payment = wallets::passing_through(raw, &self.model.wallets, self.index);
        let part = payment.map_or(raw, |(_, merchant)| merchant);
        // It is the whole line that a field of fixed width cuts short.
        let mut query = self.index.query(part)?;
        query.length = raw.trim().chars().count();
        Some((part, query))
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
        let is_wide = self.model.expects_other_names();
        for name in self.index.names.search(query, field, is_wide, &mut self.scratch) {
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
        let raw = &self.queries.names(row)[position];
        let (part, query) = self.read(raw)?;
        let mention = Mention::of(&query, &field.values[name], &field.words().of_value[name]);
        let mut described = mention.describe(&query);
        if let Some((wallet, _)) = wallets::passing_through(raw, &self.model.wallets, self.index) {
            described += &format!(", paid through \"{}\"", wallet.wording());
        }
        let stated_places = self.queries.stated_places(row, self.index);
        let context = Context::of(part, &query, &stated_places, self.index, self.model);
        if context.is_abroad(&mention, candidate.profile) {
            described += ", but in another country";
        }
        Some(described)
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
