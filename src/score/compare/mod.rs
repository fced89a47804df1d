//! Compares pairs of profiles, and reduces each pair to the evidence that the model weighs.
//!
//! A comparison, such as "name" or "place", puts a pair on one of a few levels of agreement, from
//! `equal` down to `other`. A pair's [`Evidence`] is its level in every comparison, with a measure
//! of how common the values that it shares are. It depends only on the two profiles and on the
//! counts of values and words, so a run, a store and Spark all find the same.
//!
//! Each ready-made comparison is one file or folder in `presets`.

mod alignment;
mod by_value;
mod conditions;
mod distance;
mod frequency;
mod ladder;
mod level;
mod likeness;
mod measure;
mod memo;
pub(crate) mod mention;
mod order;
mod pattern;
mod presets;
mod prior;
mod traits;

use rayon::prelude::*;

pub(crate) use level::{Level, LevelName};
pub(crate) use likeness::{Likeness, LikenessGauge};
pub(crate) use order::Order;
pub(crate) use pattern::Pattern;
pub(crate) use presets::group::{Groups, KeyScope};
pub(crate) use presets::organisation::{Features, choose_name_model};
pub(crate) use presets::{order, prior, recipes};
pub(crate) use prior::Prior;
pub(crate) use traits::{Sort, Traits};

use frequency::TermFrequencies;
use memo::Memo;
use traits::MeasuredColumn;

use crate::base::ids::{Pair, ProfileId, ValueId};
use crate::config::{Comparison, Config, Preset};
use crate::prepare::field::{Field, Owners, Profiles, recipe_of};

/// The code that puts pairs on the levels of one comparison. It holds the fields that it reads.
trait Comparer: Send + Sync {
    /// Returns the names of the levels, from the closest agreement down.
    fn levels(&self) -> Vec<LevelName>;

    /// Returns the position of the pair's level, or `None` if either profile has nothing to
    /// compare.
    fn level(&self, left: ProfileId, right: ProfileId, memo: &mut Memo) -> Option<u8>;

    /// Returns the field whose shared values count for more when they are rare.
    fn field(&self) -> &Field;

    /// Asks the processor to load some profiles' value ids into its cache, ahead of their use.
    fn prefetch_cells(&self, profiles: &[ProfileId]) {
        self.field().prefetch(profiles);
    }

    /// Asks the processor to load what the comparer reads about some profiles' values, such as
    /// their words. It is called after `prefetch_cells`.
    fn prefetch_values(&self, _profiles: &[ProfileId]) {}

    /// Puts the results of some pairs in the memo, for a comparer that is quicker on many pairs at
    /// once than on each alone.
    fn judge_together(&self, _pairs: &[Pair], _memo: &mut Memo) {}

    /// Records each pair's level in that pair's evidence, and its commonness if it is on the first
    /// level. `position` is this comparison's position in the config.
    fn add(
        &self,
        position: usize,
        frequencies: Option<&TermFrequencies>,
        pairs: &[Pair],
        memo: &mut Memo,
        evidence: &mut [Evidence],
    ) {
        for (&(left, right), evidence) in pairs.iter().zip(evidence) {
            let level = self.level(left, right, memo);
            evidence.pattern.set(position, level);
            if let (Some(frequencies), Some(0)) = (frequencies, level) {
                let commonness = frequencies.commonness(self.field(), left, right);
                evidence.commonness *= commonness.max(self.least_commonness(left.min(right)));
            }
        }
    }

    /// Returns how common a profile's value is known to be, whatever the file's counts say.
    fn least_commonness(&self, _profile: ProfileId) -> f64 {
        0.0
    }

    /// Returns, for each value of [`Self::field`], how many different parties have it.
    fn holders(&self, owners: &Owners) -> Vec<u32> {
        owners.per_value(self.field())
    }

    /// Returns whether a profile's name has a number, a letter or a direction, as the members of a
    /// series have.
    fn may_be_of_series(&self, _profile: ProfileId) -> bool {
        false
    }

    /// Returns the position of the level for two members of a series, if there is such a level.
    fn level_of_conflict(&self) -> Option<u8> {
        None
    }

    /// Returns the features that the name model scores for a pair. There are none if this comparer
    /// has no name model, or if a rule decides the pair's level.
    fn features(&self, _left: ProfileId, _right: ProfileId) -> Option<Features> {
        None
    }

    /// Returns the name model's score and features for any pair that has names, even if a rule
    /// decides its level.
    fn scored_features(&self, _left: ProfileId, _right: ProfileId) -> Option<(f32, Features)> {
        None
    }

    /// Describes how a pair differs, if there is more to say than the name of its level.
    fn difference(&self, _left: ProfileId, _right: ProfileId) -> Option<String> {
        None
    }
}

/// All that scoring needs to know of a pair.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Evidence {
    pub pattern: Pattern,
    /// How common the pair's shared values are, as a multiple of the usual frequency. Two records
    /// called "Smith" get more than 1, and two with a rare name get less.
    pub commonness: f64,
}

impl Evidence {
    pub const NONE: Self = Self { pattern: Pattern::NONE, commonness: 1.0 };
}

/// A comparer, with the counts of its values if the comparison asks for term frequencies.
struct Bound<'a> {
    comparer: Box<dyn Comparer + 'a>,
    frequencies: Option<TermFrequencies>,
}

/// Every comparison of a config, bound to the profiles.
pub(crate) struct Comparers<'a> {
    comparers: Vec<Bound<'a>>,
    /// The organisations' names, if the records are organisations.
    names: Option<&'a Field>,
    /// The position in `comparers` of the comparison of those names.
    name_position: Option<usize>,
    /// The positions in `comparers` of the comparisons with the preset `identifier`.
    identifiers: Vec<usize>,
    columns: Vec<MeasuredColumn<'a>>,
}

/// One thread's caches of recent results, one for each comparison.
pub(crate) struct Memos(Vec<Memo>);

impl<'a> Comparers<'a> {
    pub fn new(config: &Config, profiles: &'a Profiles) -> Self {
        let names =
            config.organisation_columns().map(|names| &profiles[&recipe_of(&names[0], config)]);
        let owners = names.map_or_else(|| Owners::one_each(profiles.len()), Owners::by_name);
        let comparers = config.comparisons.par_iter().enumerate().with_max_len(1).map(
            |(position, comparison)| {
                let comparer = presets::bind(comparison, config, profiles, &owners);
                let frequencies = comparison.term_frequency.then(|| {
                    TermFrequencies::of(comparer.holders(&owners), comparer.field(), position)
                });
                Bound { comparer, frequencies }
            },
        );
        let is_identifier =
            |position: &usize| config.comparisons[*position].preset == Some(Preset::Identifier);
        let identifiers = (0..config.comparisons.len()).filter(is_identifier).collect();
        let is_of_names = |it: &Comparison| it.preset == Some(Preset::OrganisationName);
        Self {
            comparers: comparers.collect(),
            names,
            name_position: config.comparisons.iter().position(is_of_names),
            identifiers,
            columns: MeasuredColumn::all(config, profiles),
        }
    }

    /// Returns the names of each comparison's levels.
    pub fn levels(&self) -> Vec<Vec<String>> {
        let labels =
            |position| self.level_names(position).into_iter().map(|name| name.label).collect();
        (0..self.comparers.len()).map(labels).collect()
    }

    /// Returns the levels of the comparison at `position`, each with its meaning in plain words.
    pub fn level_names(&self, position: usize) -> Vec<LevelName> {
        self.comparers[position].comparer.levels()
    }

    /// Returns, for each comparison that has term frequencies, the frequency at which a shared
    /// value neither gains nor loses weight.
    pub fn usual_frequencies(&self) -> Vec<Option<f64>> {
        self.comparers
            .iter()
            .map(|Bound { frequencies, .. }| Some(frequencies.as_ref()?.usual))
            .collect()
    }

    /// Lists the comparisons that have term frequencies. Each comes as its position, its field, and
    /// the number of parties that have each of the field's values.
    pub fn holders(&self) -> impl Iterator<Item = (usize, &Field, &[u32])> {
        self.comparers.iter().enumerate().filter_map(
            |(position, Bound { comparer, frequencies })| {
                Some((position, comparer.field(), &frequencies.as_ref()?.holders[..]))
            },
        )
    }

    /// Replaces each comparison's usual frequency with the one that a saved model was trained with,
    /// so that a value's rarity is measured as it was in training.
    pub fn set_usual_frequencies(&mut self, usual: impl Iterator<Item = Option<f64>>) {
        for (Bound { frequencies, .. }, usual) in self.comparers.iter_mut().zip(usual) {
            if let Some((frequencies, usual)) = frequencies.as_mut().zip(usual) {
                frequencies.usual = usual;
            }
        }
    }

    /// Returns a profile's first name, if the profiles are organisations.
    pub fn organisation_name(&self, profile: ProfileId) -> Option<ValueId> {
        self.names?.first(profile)
    }

    /// Returns a profile's names but the first, if the profiles are organisations.
    pub fn further_names(&self, profile: ProfileId) -> &[ValueId] {
        self.names.and_then(|names| names.values_of(profile).get(1..)).unwrap_or_default()
    }

    pub fn memos(&self) -> Memos {
        Memos(self.comparers.iter().map(|_| Memo::default()).collect())
    }

    /// Returns the position of the comparison of organisations' names, with a gauge of their
    /// likeness. There is none for other records.
    pub fn gauge_of_names(&self) -> Option<(usize, LikenessGauge<'a>)> {
        Some((self.name_position?, LikenessGauge::new(self.names?)))
    }

    /// Compares many pairs, one comparison at a time, which keeps each one's data in the cache.
    pub fn compare(&self, pairs: &[Pair], memos: &mut Memos, evidence: &mut Vec<Evidence>) {
        evidence.clear();
        evidence.resize(pairs.len(), Evidence::NONE);
        self.add_evidence(|_| true, pairs, memos, evidence);
    }

    /// Adds to each pair's evidence its levels in the comparisons whose positions are wanted.
    pub fn add_evidence(
        &self,
        is_wanted: impl Fn(usize) -> bool,
        pairs: &[Pair],
        memos: &mut Memos,
        evidence: &mut [Evidence],
    ) {
        // A memo is small, so the results of a much larger chunk would push one another out.
        const PAIRS_PER_CHUNK: usize = 512;
        let profiles = profiles_of(pairs);
        self.comparers.iter().for_each(|Bound { comparer, .. }| comparer.prefetch_cells(&profiles));
        let comparers = self.comparers.iter().zip(&mut memos.0).enumerate();
        for (position, (Bound { comparer, frequencies }, memo)) in
            comparers.filter(|&(position, _)| is_wanted(position))
        {
            comparer.prefetch_values(&profiles);
            frequencies
                .iter()
                .for_each(|frequencies| frequencies.prefetch(comparer.field(), &profiles));
            for (pairs, evidence) in
                pairs.chunks(PAIRS_PER_CHUNK).zip(evidence.chunks_mut(PAIRS_PER_CHUNK))
            {
                comparer.judge_together(pairs, memo);
                comparer.add(position, frequencies.as_ref(), pairs, memo, evidence);
            }
        }
    }

    /// Compares one pair in every comparison.
    pub fn evidence(&self, left: ProfileId, right: ProfileId, memos: &mut Memos) -> Evidence {
        let mut evidence = [Evidence::NONE];
        for (position, (Bound { comparer, frequencies }, memo)) in
            self.comparers.iter().zip(&mut memos.0).enumerate()
        {
            comparer.add(position, frequencies.as_ref(), &[(left, right)], memo, &mut evidence);
        }
        evidence[0]
    }

    /// Compares one pair as if neither profile had an identifier.
    pub fn evidence_without_identifiers(
        &self,
        left: ProfileId,
        right: ProfileId,
        memos: &mut Memos,
    ) -> Evidence {
        let mut evidence = [Evidence::NONE];
        let comparers = self.comparers.iter().zip(&mut memos.0).enumerate();
        for (position, (Bound { comparer, frequencies }, memo)) in
            comparers.filter(|(position, _)| !self.identifiers.contains(position))
        {
            comparer.add(position, frequencies.as_ref(), &[(left, right)], memo, &mut evidence);
        }
        evidence[0]
    }

    /// Returns a pair's evidence after the first comparison, then after the first two, and so on.
    /// An explanation shows each comparison's share from these.
    pub fn evidence_by_steps(&self, left: ProfileId, right: ProfileId) -> Vec<Evidence> {
        let mut evidence = [Evidence::NONE];
        let add = |(position, Bound { comparer, frequencies }): (usize, &Bound)| {
            comparer.add(
                position,
                frequencies.as_ref(),
                &[(left, right)],
                &mut Memo::default(),
                &mut evidence,
            );
            evidence[0]
        };
        self.comparers.iter().enumerate().map(add).collect()
    }

    /// Returns the features that the name model scores for a pair, or `None` if the pair is not
    /// scored by one.
    pub fn features(&self, left: ProfileId, right: ProfileId) -> Option<Features> {
        self.comparers.iter().find_map(|bound| bound.comparer.features(left, right))
    }

    /// Describes how a pair differs in the comparison at `position`, if there is more to say than
    /// the name of its level.
    pub fn difference(&self, position: usize, left: ProfileId, right: ProfileId) -> Option<String> {
        self.comparers[position].comparer.difference(left, right)
    }

    /// Compares many pairs on all threads.
    pub fn compare_all(&self, pairs: &[Pair]) -> Vec<Evidence> {
        const PAIRS_PER_TASK: usize = 512;
        let compare = |memos: &mut Memos, pairs: &[Pair]| {
            let mut evidence = Vec::new();
            self.compare(pairs, memos, &mut evidence);
            evidence
        };
        pairs
            .par_chunks(PAIRS_PER_TASK)
            .map_init(|| self.memos(), compare)
            .collect::<Vec<_>>()
            .concat()
    }

    /// Returns whether two profiles have different identifiers of one scheme, such as two company
    /// numbers.
    pub fn identifiers_conflict(
        &self,
        left: ProfileId,
        right: ProfileId,
        memos: &mut Memos,
    ) -> bool {
        let different = Some(presets::identifier::IdentifierLevel::Different.position());
        self.identifiers.iter().any(|&position| {
            self.comparers[position].comparer.level(left, right, &mut memos.0[position])
                == different
        })
    }

    /// Returns whether a profile's name has a number, a letter or a direction, as the members of a
    /// series have.
    pub fn may_be_of_series(&self, profile: ProfileId) -> bool {
        self.comparers.iter().any(|bound| bound.comparer.may_be_of_series(profile))
    }

    /// Returns whether two profiles are named as two members of a series, such as "Tarn Plant I"
    /// and "Tarn Plant II".
    pub fn numbers_conflict(&self, left: ProfileId, right: ProfileId, memos: &mut Memos) -> bool {
        self.comparers.iter().zip(&mut memos.0).any(|(Bound { comparer, .. }, memo)| {
            let conflict = comparer.level_of_conflict();
            conflict.is_some() && comparer.level(left, right, memo) == conflict
        })
    }

    /// Finds a profile of `a` and a profile of `b` whose identifiers conflict, and returns the
    /// first such pair.
    pub fn conflict_between(
        &self,
        a: &[ProfileId],
        b: &[ProfileId],
        memos: &mut Memos,
    ) -> Option<Pair> {
        let mut pairs = a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b)));
        pairs.find(|&(a, b)| self.identifiers_conflict(a, b, memos))
    }

    /// Returns a hash of a profile's identifiers, which is equal for profiles with equal
    /// identifiers. Returns `None` if the profile has no identifier.
    pub fn identity(&self, profile: ProfileId) -> Option<u64> {
        let cells = self
            .identifiers
            .iter()
            .map(|&position| self.comparers[position].comparer.field().cell(profile));
        let digest = |digest, cell: Option<ValueId>| {
            crate::base::seeded::mix(digest) ^ u64::from(cell.unwrap_or(ValueId::NONE).0)
        };
        cells.clone().any(|cell| cell.is_some()).then(|| cells.fold(0, digest))
    }
}

/// Returns the levels of some pairs in the comparisons at `positions`, and leaves the others unset.
/// The profiles must have frozen frequencies, since nothing is counted here.
pub(crate) fn levels_in(
    positions: impl Iterator<Item = usize>,
    config: &Config,
    profiles: &Profiles,
    pairs: &[Pair],
) -> Vec<Pattern> {
    let owners = Owners::one_each(profiles.len());
    let mut patterns = vec![Pattern::NONE; pairs.len()];
    for position in positions {
        let comparer = presets::bind(&config.comparisons[position], config, profiles, &owners);
        let mut memo = Memo::default();
        for (pattern, &(left, right)) in patterns.iter_mut().zip(pairs) {
            pattern.set(position, comparer.level(left, right, &mut memo));
        }
    }
    patterns
}

/// Lists the profiles of some pairs for prefetching. Most repeats are dropped, but not all, which
/// is cheaper than keeping a set.
pub(crate) fn profiles_of(pairs: &[Pair]) -> Vec<ProfileId> {
    const REMEMBERED: usize = 256;
    let mut profiles = vec![ProfileId::default(); 2 * pairs.len()];
    let mut recent = [ProfileId::NONE; REMEMBERED];
    let mut count = 0;
    for profile in pairs.iter().flat_map(|&(left, right)| [left, right]) {
        profiles[count] = profile;
        count += usize::from(
            std::mem::replace(&mut recent[profile.index() % REMEMBERED], profile) != profile,
        );
    }
    profiles.truncate(count);
    profiles
}
