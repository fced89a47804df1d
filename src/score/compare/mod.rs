//! Takes a pair of profiles, and gives its level in each comparison and how common its shared
//! values are.
//!
//! The result depends only on the two profiles and on the frequencies. Each ready-made comparison
//! is one file in `presets`.

mod alignment;
mod by_value;
mod conditions;
mod distance;
mod frequency;
mod ladder;
mod level;
mod measure;
mod memo;
pub(crate) mod mention;
mod pattern;
mod presets;
mod prior;

use rayon::prelude::*;

pub(crate) use level::Level;
pub(crate) use pattern::Pattern;
pub(crate) use presets::group::{Groups, KeyScope};
pub(crate) use presets::organisation::{Features, choose_name_model};
pub(crate) use presets::{prior, recipes};
pub(crate) use prior::Prior;

use frequency::TermFrequencies;
use memo::Memo;

use crate::base::ids::{Pair, ProfileId, ValueId};
use crate::config::{Config, Preset};
use crate::prepare::field::{Field, Owners, Profiles, recipe_of};

/// One comparison, bound to its fields.
trait Comparer: Send + Sync {
    /// The names of its levels, from the closest agreement down.
    fn levels(&self) -> Vec<String>;

    /// The pair's position among the levels; none where either has nothing to compare.
    fn level(&self, left: ProfileId, right: ProfileId, memo: &mut Memo) -> Option<u8>;

    /// The field whose shared values term frequencies apply to.
    fn field(&self) -> &Field;

    /// Brings some profiles' cells into the cache.
    fn prefetch_cells(&self, profiles: &[ProfileId]) {
        self.field().prefetch(profiles);
    }

    /// Brings what those cells lead to into the cache.
    fn prefetch_values(&self, _profiles: &[ProfileId]) {}

    /// Fills the memo for some pairs, where judging them together is quicker.
    fn judge_together(&self, _pairs: &[Pair], _memo: &mut Memo) {}

    /// Adds this comparison, as the one `at` a position, to the evidence of each pair.
    fn add(
        &self,
        at: usize,
        frequencies: Option<&TermFrequencies>,
        pairs: &[Pair],
        memo: &mut Memo,
        all: &mut [Evidence],
    ) {
        for (&(left, right), evidence) in pairs.iter().zip(all) {
            let level = self.level(left, right, memo);
            evidence.pattern.set(at, level);
            if let (Some(frequencies), Some(0)) = (frequencies, level) {
                evidence.commonness *= frequencies.commonness(self.field(), left, right);
            }
        }
    }

    /// For each of that field's values, how many parties could have it by chance.
    fn holders(&self, owners: &Owners) -> Vec<u32> {
        owners.per_value(self.field())
    }

    /// What a name model reads of a pair, if this has one and asks it.
    fn features(&self, _left: ProfileId, _right: ProfileId) -> Option<Features> {
        None
    }

    /// How a pair differs, where the name of its level does not say.
    fn difference(&self, _left: ProfileId, _right: ProfileId) -> Option<String> {
        None
    }
}

/// All that scoring needs to know of a pair.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Evidence {
    pub pattern: Pattern,
    /// How many times as likely as usual it is that the shared values agree by chance.
    pub commonness: f64,
}

impl Evidence {
    pub const NONE: Self = Self { pattern: Pattern::NONE, commonness: 1.0 };
}

struct Bound<'a> {
    comparer: Box<dyn Comparer + 'a>,
    frequencies: Option<TermFrequencies>,
}

/// Every comparison of a config, bound to the profiles.
pub(crate) struct Comparers<'a> {
    comparers: Vec<Bound<'a>>,
    names: Option<&'a Field>,
    /// The positions of the comparisons of identifiers.
    identifiers: Vec<usize>,
}

/// One thread's memory of recent results.
pub(crate) struct Memos(Vec<Memo>);

impl<'a> Comparers<'a> {
    pub fn new(config: &Config, profiles: &'a Profiles) -> Self {
        let names =
            config.organisation_columns().map(|names| &profiles[&recipe_of(&names[0], config)]);
        let owners = names.map_or_else(|| Owners::one_each(profiles.len()), Owners::by_name);
        let comparers =
            config.comparisons.par_iter().enumerate().with_max_len(1).map(|(at, comparison)| {
                let comparer = presets::bind(comparison, config, profiles, &owners);
                let frequencies = comparison
                    .term_frequency
                    .then(|| TermFrequencies::of(comparer.holders(&owners), comparer.field(), at));
                Bound { comparer, frequencies }
            });
        let is_identifier = |at: &usize| config.comparisons[*at].preset == Some(Preset::Identifier);
        let identifiers = (0..config.comparisons.len()).filter(is_identifier).collect();
        Self { comparers: comparers.collect(), names, identifiers }
    }

    pub fn levels(&self) -> Vec<Vec<String>> {
        self.comparers.iter().map(|Bound { comparer, .. }| comparer.levels()).collect()
    }

    /// For each comparison with term frequencies, the frequency that earns no adjustment.
    pub fn usual_frequencies(&self) -> Vec<Option<f64>> {
        self.comparers
            .iter()
            .map(|Bound { frequencies, .. }| Some(frequencies.as_ref()?.usual))
            .collect()
    }

    /// For each comparison with term frequencies: its position, its field, and each value's
    /// holders.
    pub fn holders(&self) -> impl Iterator<Item = (usize, &Field, &[u32])> {
        self.comparers.iter().enumerate().filter_map(|(at, Bound { comparer, frequencies })| {
            Some((at, comparer.field(), &frequencies.as_ref()?.holders[..]))
        })
    }

    /// Measures rarity against the frequencies that a saved model was trained with.
    pub fn set_usual_frequencies(&mut self, usual: impl Iterator<Item = Option<f64>>) {
        for (Bound { frequencies, .. }, usual) in self.comparers.iter_mut().zip(usual) {
            if let Some((frequencies, usual)) = frequencies.as_mut().zip(usual) {
                frequencies.usual = usual;
            }
        }
    }

    /// A profile's name, if profiles are organisations.
    pub fn organisation_name(&self, profile: ProfileId) -> Option<ValueId> {
        self.names?.first(profile)
    }

    pub fn memos(&self) -> Memos {
        Memos(self.comparers.iter().map(|_| Memo::default()).collect())
    }

    /// Compares many pairs, one comparison at a time, which keeps each one's data in the cache.
    pub fn compare(&self, pairs: &[Pair], memos: &mut Memos, evidence: &mut Vec<Evidence>) {
        // The results of many more would not stay in a memo.
        const AT_ONCE: usize = 512;
        evidence.clear();
        evidence.resize(pairs.len(), Evidence::NONE);
        let profiles = profiles_of(pairs);
        self.comparers.iter().for_each(|Bound { comparer, .. }| comparer.prefetch_cells(&profiles));
        for (at, (Bound { comparer, frequencies }, memo)) in
            self.comparers.iter().zip(&mut memos.0).enumerate()
        {
            comparer.prefetch_values(&profiles);
            frequencies
                .iter()
                .for_each(|frequencies| frequencies.prefetch(comparer.field(), &profiles));
            for (pairs, evidence) in pairs.chunks(AT_ONCE).zip(evidence.chunks_mut(AT_ONCE)) {
                comparer.judge_together(pairs, memo);
                comparer.add(at, frequencies.as_ref(), pairs, memo, evidence);
            }
        }
    }

    pub fn evidence(&self, left: ProfileId, right: ProfileId, memos: &mut Memos) -> Evidence {
        let mut evidence = [Evidence::NONE];
        for (at, (Bound { comparer, frequencies }, memo)) in
            self.comparers.iter().zip(&mut memos.0).enumerate()
        {
            comparer.add(at, frequencies.as_ref(), &[(left, right)], memo, &mut evidence);
        }
        evidence[0]
    }

    /// The same, as if neither had an identifier.
    pub fn evidence_without_identifiers(
        &self,
        left: ProfileId,
        right: ProfileId,
        memos: &mut Memos,
    ) -> Evidence {
        let mut evidence = [Evidence::NONE];
        let all = self.comparers.iter().zip(&mut memos.0).enumerate();
        for (at, (Bound { comparer, frequencies }, memo)) in
            all.filter(|(at, _)| !self.identifiers.contains(at))
        {
            comparer.add(at, frequencies.as_ref(), &[(left, right)], memo, &mut evidence);
        }
        evidence[0]
    }

    /// A pair's levels in the comparisons at some positions alone.
    pub fn levels_in(
        &self,
        positions: impl Iterator<Item = usize>,
        left: ProfileId,
        right: ProfileId,
        memos: &mut Memos,
    ) -> Pattern {
        let mut pattern = Pattern::NONE;
        positions.for_each(|at| {
            pattern.set(at, self.comparers[at].comparer.level(left, right, &mut memos.0[at]))
        });
        pattern
    }

    /// A pair's evidence as it stands after each comparison.
    pub fn evidence_by_steps(&self, left: ProfileId, right: ProfileId) -> Vec<Evidence> {
        let mut evidence = [Evidence::NONE];
        let add = |(at, Bound { comparer, frequencies }): (usize, &Bound)| {
            comparer.add(
                at,
                frequencies.as_ref(),
                &[(left, right)],
                &mut Memo::default(),
                &mut evidence,
            );
            evidence[0]
        };
        self.comparers.iter().enumerate().map(add).collect()
    }

    /// What the name model reads of a pair, if it is asked.
    pub fn features(&self, left: ProfileId, right: ProfileId) -> Option<Features> {
        self.comparers.iter().find_map(|bound| bound.comparer.features(left, right))
    }

    /// How a pair differs in the comparison `at` a position, beyond the name of its level.
    pub fn difference(&self, at: usize, left: ProfileId, right: ProfileId) -> Option<String> {
        self.comparers[at].comparer.difference(left, right)
    }

    /// Compares many pairs on all threads.
    pub fn compare_all(&self, pairs: &[Pair]) -> Vec<Evidence> {
        let compare = |memos: &mut Memos, pairs: &[Pair]| {
            let mut evidence = Vec::new();
            self.compare(pairs, memos, &mut evidence);
            evidence
        };
        pairs.par_chunks(512).map_init(|| self.memos(), compare).collect::<Vec<_>>().concat()
    }

    /// Whether two profiles have different identifiers of one scheme.
    pub fn identifiers_conflict(
        &self,
        left: ProfileId,
        right: ProfileId,
        memos: &mut Memos,
    ) -> bool {
        let different = Some(presets::identifier::IdentifierLevel::Different.position());
        self.identifiers.iter().any(|&at| {
            self.comparers[at].comparer.level(left, right, &mut memos.0[at]) == different
        })
    }

    /// The first profile of each of two groups whose identifiers conflict, if any two do.
    pub fn conflict_between(
        &self,
        a: &[ProfileId],
        b: &[ProfileId],
        memos: &mut Memos,
    ) -> Option<Pair> {
        let mut pairs = a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b)));
        pairs.find(|&(a, b)| self.identifiers_conflict(a, b, memos))
    }

    /// A number that profiles with the same identifiers share; none if a profile has none.
    pub fn identity(&self, profile: ProfileId) -> Option<u64> {
        let cells =
            self.identifiers.iter().map(|&at| self.comparers[at].comparer.field().cell(profile));
        let digest = |digest, cell: Option<ValueId>| {
            crate::base::seeded::mix(digest) ^ u64::from(cell.unwrap_or(ValueId::NONE).0)
        };
        cells.clone().any(|cell| cell.is_some()).then(|| cells.fold(0, digest))
    }
}

/// The profiles of some pairs, with few repeats.
fn profiles_of(pairs: &[Pair]) -> Vec<ProfileId> {
    let mut profiles = vec![ProfileId::default(); 2 * pairs.len()];
    let mut recent = [ProfileId::NONE; 256];
    let mut count = 0;
    for profile in pairs.iter().flat_map(|&(left, right)| [left, right]) {
        profiles[count] = profile;
        count +=
            usize::from(std::mem::replace(&mut recent[profile.index() % 256], profile) != profile);
    }
    profiles.truncate(count);
    profiles
}
