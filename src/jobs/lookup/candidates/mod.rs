//! Finds the entries that a query may be, and gathers the evidence for each: a weight for how well
//! the names agree, and a comparison level for each other value. [`rank`](super::rank) turns that
//! evidence into probabilities.

mod names;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::MatchModel;
use super::evidence::{WEIGHT_OF_NO_NAME, WEIGHT_OF_UNLIKE_NAME, Weighed};
use super::index::Index;
use super::queries::Queries;
use super::rank::Weights;
use super::rules::Ruling;
use super::traits::{self, Described};
use crate::base::ids::{EntityId, ProfileId, RecordId, ValueId};
use crate::score::block::search::resident::Scratch;
use crate::score::compare::Pattern;
use crate::score::compare::mention::{FeatureRows, Readings};
use crate::score::model::correction::{Corrector, Shift};

/// How many entries are kept for a query on the strength of their names.
pub(crate) const MOST_CANDIDATES: usize = 20;
/// When many records share a name, at most this many of them are weighed against a query.
const MOST_HOLDERS: usize = 64;

/// A candidate whose name weight is within this many bits of the best counts as tied with the best.
const TIE_MARGIN: f32 = 1.0;

/// Finds the candidates for queries. It holds scratch space, so each thread needs a separate one.
pub(super) struct Finder<'a> {
    index: &'a Index,
    model: &'a MatchModel,
    queries: &'a Queries,
    scratch: Scratch,
    /// The text that was last searched for, and the names that were found. Queries come sorted, so
    /// those that differ only in their other values follow one another.
    last_search: (String, Vec<ValueId>),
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
        let (scratch, last_search) = Default::default();
        Self { index, model, queries, scratch, last_search, corrector, described: None }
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
        let mut rows = FeatureRows::with_capacity(MOST_HOLDERS);
        let mut compared = Vec::with_capacity(MOST_HOLDERS);
        let mut limits = Vec::with_capacity(MOST_HOLDERS);
        let mut described = self.described.take();
        self.features(row, wanted, |seen| {
            if let Some(described) = &mut described {
                described.insert((row, seen.profile, seen.names), Described::of(&seen));
            }
            let is_wanted = wanted.contains(&seen.profile);
            let lowest = if is_wanted { WEIGHT_OF_UNLIKE_NAME } else { f32::MIN };
            if seen.number == rows.len() {
                rows.push(seen.values);
            }
            compared.push((seen.profile, seen.names));
            limits.push((seen.number, lowest, seen.highest_weight()));
        });
        self.described = described;
        let weights = |trees| {
            let weights = Vec::from_iter(rows.weights(trees));
            limits
                .iter()
                .map(move |&(number, lowest, highest)| weights[number].clamp(lowest, highest))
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
