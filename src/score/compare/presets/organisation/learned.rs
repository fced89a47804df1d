//! Compares organisations' names with a name model.
//!
//! The model's trees give a pair of names a score. EM needs levels and not scores, so the model's
//! cutoffs divide the scores into bands, and each band is a level. From the closest down:
//!
//! | Level | Example |
//! | --- | --- |
//! | `equal` | "Müller Bau" and "Mueller Bau" |
//! | `respelt_N` down to `respelt_1` | "Kestrel Valves" and "Kestrell Valves" |
//! | `alike_N` down to `alike_1` | "Kestrel Valves" and "Kestrel Valves Norte" |
//! | `related_body` | "Friends of Ashgarth Museum" and "Ashgarth Museum" |
//! | `numbers_conflict` | "Tarn Solar Park 3" and "Tarn Solar Park IV" |
//! | `nothing` | "Avocet" and "Bittern" |
//!
//! Only the `respelt` and `alike` levels need the trees; [`rules`](super::rules) decide the others.
//! Name model 1 has no level `related_body`.
//!
//! Respelt names have bands of their own because they tell EM what kind of file it has. A file with
//! few misspellings was typed with care, so its longer and shorter names are more likely to be
//! sister companies than variants of one name.

use std::sync::Arc;

use smallvec::SmallVec;

use super::features::{Features, ProfileNames};
use super::rules::{NamePair, Ruling};
use super::shape::Shape;
use super::trees::LANES;
use super::word_classes::SERIES;
use super::{difference, holders_of_names, trees};
use crate::base::ids::{Pair, ProfileId, ordered};
use crate::config::NameModel;
use crate::prepare::field::{Field, Owners, Word};
use crate::score::compare::prior::NEVER;
use crate::score::compare::{Comparer, Level, LevelName, Memo, Prior};

/// The labels of the two kinds of band start with these words.
pub(super) const RESPELT: &str = "respelt";
pub(super) const ALIKE: &str = "alike";

/// The position of the level `equal`, which comes first whatever the name model's cutoffs.
const EQUAL: u8 = 0;
/// The position of the best band of respelt names, which comes straight after `equal`.
const BEST_RESPELT: u8 = EQUAL + 1;

/// The positions of the levels that depend on how many cutoffs a name model has.
#[derive(Clone, Copy)]
struct Positions {
    best_alike: u8,
    related_body: Option<u8>,
    numbers_conflict: u8,
    nothing: u8,
}

impl Positions {
    fn of(model: &NameModel) -> Self {
        let best_alike = BEST_RESPELT + band_count(&model.respelt_cutoffs);
        let after_bands = best_alike + band_count(&model.alike_cutoffs);
        let related_body = model.reads_words().then_some(after_bands);
        let numbers_conflict = after_bands + u8::from(model.reads_words());
        Self { best_alike, related_body, numbers_conflict, nothing: numbers_conflict + 1 }
    }
}

/// Returns how many bands some cutoffs divide the scores into. Four cutoffs make five bands.
fn band_count(cutoffs: &[f32]) -> u8 {
    cutoffs.len() as u8 + 1
}

/// Returns the names of a model's levels, from the closest agreement down.
pub(super) fn level_names(model: &NameModel) -> Vec<LevelName> {
    let bands = |kind: &'static str, cutoffs: &[f32], meanings: [&'static str; 3]| {
        let count = usize::from(band_count(cutoffs));
        (1..=count).rev().map(move |band| {
            let meaning = meanings[meanings.len() * (count - band) / count];
            LevelName::new(
                format!("{kind}_{band}"),
                format!("{meaning} (closeness {band} of {count})"),
            )
        })
    };
    let respelt =
        ["one name, written differently", "nearly the same name", "perhaps one name, garbled"];
    let alike = ["very similar names", "similar names", "faintly similar names"];
    let related_body = LevelName::new("related_body", "a body and its friends, fund or the like");
    let mut names = vec![Shape::Equal.name()];
    names.extend(bands(RESPELT, &model.respelt_cutoffs, respelt));
    names.extend(bands(ALIKE, &model.alike_cutoffs, alike));
    names.extend(model.reads_words().then_some(related_body));
    names.extend([Shape::NumbersConflict, Shape::Nothing].map(Level::name));
    names
}

/// Adds the assumptions that hold in every file to the prior that was learned with a name model.
pub(super) fn prior(model: &NameModel, learned: Prior) -> Prior {
    let Positions { related_body, numbers_conflict, nothing, .. } = Positions::of(model);
    // Names such as "Fund 3" and "Fund 4" are never a match, and nor are a body and its friends.
    // Without these pins, EM would take them for the matches of a file that holds little else.
    let never = [numbers_conflict].into_iter().chain(related_body);
    let pinned_m = never.map(|level| (level.into(), NEVER)).collect();
    Prior { look_alike_levels: nothing, pinned_m, ..learned }
}

/// What the rules make of a pair of names before the trees are asked.
#[expect(clippy::large_enum_variant, reason = "it is matched at once, and never stored")]
enum Triage {
    /// The rules have decided the pair's level.
    Decided(u8),
    /// The trees must score these features.
    NeedsScore(Features),
}

/// The comparer of organisations' names for a config that has a name model.
pub(super) struct Learned<'a> {
    model: Arc<NameModel>,
    positions: Positions,
    profiles: ProfileNames<'a>,
}

impl<'a> Learned<'a> {
    pub fn new(model: &Arc<NameModel>, profiles: ProfileNames<'a>) -> Self {
        Self { model: model.clone(), positions: Positions::of(model), profiles }
    }

    /// Decides a pair's level by rule where it can, and otherwise returns the features to score.
    fn triage(&self, left: ProfileId, right: ProfileId) -> Triage {
        let Positions { related_body, numbers_conflict, nothing, .. } = self.positions;
        let Some(closest) = &self.profiles.closest(left, right) else {
            return Triage::Decided(nothing);
        };
        let pair = NamePair { names: &self.profiles, profiles: [left, right], closest };
        let ruling =
            if self.model.reads_words() { pair.full_ruling() } else { pair.basic_ruling() };
        Triage::Decided(match ruling {
            Some(Ruling::Equal) => EQUAL,
            Some(Ruling::Respelt) => BEST_RESPELT,
            Some(Ruling::RelatedBody) => related_body.unwrap_or(numbers_conflict),
            Some(Ruling::Conflict) => numbers_conflict,
            Some(Ruling::Nothing) => nothing,
            None => return Triage::NeedsScore(self.profiles.features([left, right], closest)),
        })
    }

    /// Returns the level whose band holds a score.
    fn level_of_score(&self, score: f32, is_respelt: bool) -> u8 {
        let (best_band, cutoffs) = if is_respelt {
            (BEST_RESPELT, &self.model.respelt_cutoffs)
        } else {
            (self.positions.best_alike, &self.model.alike_cutoffs)
        };
        best_band + cutoffs.iter().filter(|&&cutoff| score < cutoff).count() as u8
    }

    /// Works out the level of a single pair, without looking in the memo.
    fn judge(&self, left: ProfileId, right: ProfileId) -> u8 {
        match self.triage(left, right) {
            Triage::Decided(level) => level,
            Triage::NeedsScore(features) => {
                let score = trees::score(&self.model.trees, &features.values());
                self.level_of_score(score, features.is_respelt)
            }
        }
    }

    /// Returns the two profiles under which a pair's level is kept in the memo, the lower first.
    ///
    /// A level depends on more than the two names, so the names alone cannot be the key. Profiles
    /// that would give the same features share a representative, and so share an entry.
    #[inline]
    fn memo_key(&self, left: ProfileId, right: ProfileId) -> Pair {
        ordered(self.profiles.representatives[left], self.profiles.representatives[right])
    }
}

/// Up to [`LANES`] pairs that wait to be scored in one pass over the trees.
struct Waiting {
    /// Each pair's key in the memo, and whether its names are respelt.
    pairs: SmallVec<[(Pair, bool); LANES]>,
    /// One column for each feature, which holds that feature's value for each of the pairs.
    columns: [[f32; LANES]; Features::COUNT],
}

impl Waiting {
    fn push(&mut self, key: Pair, features: &Features) {
        let lane = self.pairs.len();
        for (column, value) in self.columns.iter_mut().zip(features.values()) {
            column[lane] = value;
        }
        self.pairs.push((key, features.is_respelt));
    }

    /// Scores the waiting pairs, puts their levels in the memo, and leaves no pair waiting.
    fn score_into(&mut self, memo: &mut Memo, comparer: &Learned) {
        let scores = trees::score_together(&comparer.model.trees, &self.columns);
        for (((low, high), is_respelt), score) in self.pairs.drain(..).zip(scores) {
            memo.put(low, high, comparer.level_of_score(score, is_respelt));
        }
    }
}

impl Comparer for Learned<'_> {
    fn levels(&self) -> Vec<LevelName> {
        level_names(&self.model)
    }

    fn level(&self, left: ProfileId, right: ProfileId, memo: &mut Memo) -> Option<u8> {
        let names = self.profiles.names;
        if names.first(left)? == names.first(right)? {
            return Some(EQUAL);
        }
        let (low, high) = self.memo_key(left, right);
        Some(memo.get(low, high, |low, high| self.judge(low, high)))
    }

    fn judge_together(&self, pairs: &[Pair], memo: &mut Memo) {
        let names = self.profiles.names;
        let have_different_names = |&&(left, right): &&Pair| {
            names.first(left).zip(names.first(right)).is_some_and(|(a, b)| a != b)
        };
        let keys = pairs
            .iter()
            .filter(have_different_names)
            .map(|&(left, right)| self.memo_key(left, right));
        let mut unjudged = Vec::with_capacity(pairs.len());
        unjudged.extend(keys.filter(|&(low, high)| memo.reserve(low, high)));
        names.values.prefetch(unjudged.iter().filter_map(|&(_, high)| Some(names.first(high)?.0)));

        let mut waiting = Waiting { pairs: SmallVec::new(), columns: [[0.0; _]; _] };
        for (low, high) in unjudged {
            match self.triage(low, high) {
                Triage::Decided(level) => memo.put(low, high, level),
                Triage::NeedsScore(features) => waiting.push((low, high), &features),
            }
            if waiting.pairs.len() == LANES {
                waiting.score_into(memo, self);
            }
        }
        if !waiting.pairs.is_empty() {
            waiting.score_into(memo, self);
        }
    }

    fn field(&self) -> &Field {
        self.profiles.names
    }

    fn prefetch_values(&self, profiles: &[ProfileId]) {
        self.profiles.prefetch(profiles);
    }

    fn holders(&self, _: &Owners) -> Vec<u32> {
        holders_of_names(self.profiles.names, &self.profiles.owners_per_word)
    }

    fn least_commonness(&self, profile: ProfileId) -> f64 {
        // Every town has a "Primary School", however few of them the file lists.
        const OF_GENERIC_NAME: f64 = 256.0;
        let is_generic = self.profiles.classes.is_generic(self.profiles.first_words(profile));
        if is_generic && self.model.reads_words() { OF_GENERIC_NAME } else { 0.0 }
    }

    fn may_be_of_series(&self, profile: ProfileId) -> bool {
        let classes = &self.profiles.classes;
        let is_mark = |word: &Word| word.has_digit || word.mark.tells_siblings_apart();
        let is_letter = |pair: &[Word]| pair[1].length == 1 && classes.is(&pair[0], SERIES);
        let words = self.profiles.first_words(profile);
        self.model.reads_words() && (words.iter().any(is_mark) || words.windows(2).any(is_letter))
    }

    fn level_of_conflict(&self) -> Option<u8> {
        Some(self.positions.numbers_conflict)
    }

    fn features(&self, left: ProfileId, right: ProfileId) -> Option<Features> {
        match self.triage(left, right) {
            Triage::NeedsScore(features) => Some(features),
            Triage::Decided(_) => None,
        }
    }

    fn scored_features(&self, left: ProfileId, right: ProfileId) -> Option<(f32, Features)> {
        let (left, right) = ordered(left, right);
        let features = self.profiles.features([left, right], &self.profiles.closest(left, right)?);
        Some((trees::score(&self.model.trees, &features.values()), features))
    }

    fn difference(&self, left: ProfileId, right: ProfileId) -> Option<String> {
        difference::describe(self.profiles.names, &self.profiles.closest(left, right)?)
    }
}
