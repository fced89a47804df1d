//! Takes two profiles' names and a name model, and gives the band of their score as their level.
//!
//! Respelt names have bands of their own. A file that has few of them was typed with care, so its
//! longer and shorter names are sisters rather than variants, and EM can see that.
//!
//! Three kinds of pair need no score: equal names, numbered siblings, and names with nothing in
//! common.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use smallvec::SmallVec;

use super::features::{Closest, Features, Mentions};
use super::shape::Shape;
use super::{difference, holders_by_word, trees};
use crate::base::ids::{Pair, ProfileId, ValueId, ordered};
use crate::config::NameModel;
use crate::prepare::field::clean::fold::without_digraphs;
use crate::prepare::field::{Field, Owners, Word};
use crate::score::compare::alignment::Alignment;
use crate::score::compare::prior::NEVER;
use crate::score::compare::{Comparer, Memo, Prior};

pub(super) struct Learned<'a> {
    model: Arc<NameModel>,
    mentions: Mentions<'a>,
}

/// Completes what has been learned of the levels.
pub(super) fn prior(learned: Prior) -> Prior {
    let nothing = learned.shares[0].len() - 1;
    // Where numbered siblings are most of a file, EM would take them for its matches.
    let numbers_conflict = (nothing - 1, NEVER);
    Prior { look_alike_levels: nothing as u8, pinned_m: vec![numbers_conflict], ..learned }
}

/// What a pair is before any trees are asked.
#[expect(clippy::large_enum_variant, reason = "it is matched at once, and never stored")]
enum Sorted {
    Equal,
    Scored(Features),
    NumbersConflict,
    Nothing,
}

impl<'a> Learned<'a> {
    pub fn new(model: &Arc<NameModel>, mentions: Mentions<'a>) -> Self {
        Self { model: model.clone(), mentions }
    }

    fn sort(&self, left: ProfileId, right: ProfileId) -> Sorted {
        let Some(closest) = self.mentions.closest(left, right) else { return Sorted::Nothing };
        let Closest { shape, first_shape, alignment, .. } = &closest;
        // The first of a series of companies often has no number.
        let adds_number = || {
            let mut extras = alignment.sides.iter().flat_map(|side| side.extras());
            extras.all(|word| word.mark.is_number()) && self.mentions.are_legal_names(left, right)
        };

        match (shape, first_shape) {
            (_, Shape::Equal) => Sorted::Equal,
            (Shape::Spelling, Shape::Spelling) if self.are_spelt_as_one(alignment) => Sorted::Equal,
            (Shape::Nothing, _) => Sorted::Nothing,
            (Shape::NumbersConflict, _) => Sorted::NumbersConflict,
            (Shape::Shortened, _) if adds_number() => Sorted::NumbersConflict,
            _ => Sorted::Scored(self.mentions.features([left, right], &closest)),
        }
    }

    /// Whether two names differ only by accepted spellings, such as ü and ue, or 3 and "three".
    fn are_spelt_as_one(&self, Alignment { sides: [a, b], .. }: &Alignment) -> bool {
        let letters = |word: &Word| without_digraphs(self.mentions.names.words().text(word));
        let are_one = |(a, b): (&Word, &Word)| {
            a.mark == b.mark && a.mark.is_number() && a.first_byte.is_ascii()
                || letters(a).eq(letters(b))
        };
        a.words.len() == b.words.len() && a.words.iter().zip(b.words).all(are_one)
    }

    /// A pair's level, or else the features that it depends on.
    fn level_unless_scored(&self, left: ValueId, right: ValueId) -> ControlFlow<u8, Features> {
        let bands = self.model.respelt_cutoffs.len() + self.model.alike_cutoffs.len() + 2;
        match self.sort(ProfileId(left.0), ProfileId(right.0)) {
            Sorted::Equal => Break(0),
            Sorted::Scored(features) => Continue(features),
            Sorted::NumbersConflict => Break(bands as u8 + 1),
            Sorted::Nothing => Break(bands as u8 + 2),
        }
    }

    fn band(&self, score: f32, is_respelt: bool) -> u8 {
        let NameModel { respelt_cutoffs, alike_cutoffs, .. } = &*self.model;
        let (first, cutoffs) = if is_respelt {
            (1, respelt_cutoffs)
        } else {
            (respelt_cutoffs.len() + 2, alike_cutoffs)
        };
        (first + cutoffs.iter().filter(|&&cutoff| score < cutoff).count()) as u8
    }

    fn judge(&self, left: ValueId, right: ValueId) -> u8 {
        match self.level_unless_scored(left, right) {
            Break(level) => level,
            Continue(features) => {
                self.band(trees::score(&self.model.trees, &features.values()), features.is_respelt)
            }
        }
    }

    /// The memo's values are here the profiles that stand for their runs, the lower first.
    #[inline]
    fn memo_values(&self, left: ProfileId, right: ProfileId) -> (ValueId, ValueId) {
        let [a, b] = [left, right].map(|profile| ValueId(self.mentions.first_alike[profile].0));
        ordered(a, b)
    }
}

impl Comparer for Learned<'_> {
    fn levels(&self) -> Vec<String> {
        let bands = |kind, cutoffs: &[f32]| {
            (1..=cutoffs.len() + 1).rev().map(move |band| format!("{kind}_{band}"))
        };
        let bands = bands("respelt", &self.model.respelt_cutoffs)
            .chain(bands("alike", &self.model.alike_cutoffs));
        let last = ["numbers_conflict", "nothing"].map(String::from);
        ["equal".to_owned()].into_iter().chain(bands).chain(last).collect()
    }

    fn level(&self, left: ProfileId, right: ProfileId, memo: &mut Memo) -> Option<u8> {
        let names = self.mentions.names;
        if names.first(left)? == names.first(right)? {
            return Some(0);
        }
        let (a, b) = self.memo_values(left, right);
        Some(memo.get(a, b, |a, b| self.judge(a, b)))
    }

    fn judge_together(&self, pairs: &[Pair], memo: &mut Memo) {
        let names = self.mentions.names;
        let differ = |&&(left, right): &&Pair| {
            names.first(left).zip(names.first(right)).is_some_and(|(a, b)| a != b)
        };
        let mut unknown = Vec::with_capacity(pairs.len());
        let values =
            pairs.iter().filter(differ).map(|&(left, right)| self.memo_values(left, right));
        unknown.extend(values.filter(|&(a, b)| memo.reserve(a, b)));
        names
            .values
            .prefetch(unknown.iter().filter_map(|&(_, b)| Some(names.first(ProfileId(b.0))?.0)));
        let mut unknown = unknown.into_iter();
        let mut columns = [[0.0; trees::LANES]; Features::COUNT];
        let mut waiting = SmallVec::<[_; trees::LANES]>::new();
        while unknown.len() > 0 {
            while let Some((a, b)) =
                (waiting.len() < trees::LANES).then(|| unknown.next()).flatten()
            {
                match self.level_unless_scored(a, b) {
                    Break(level) => memo.put(a, b, level),
                    Continue(features) => {
                        let lane = waiting.len();
                        columns
                            .iter_mut()
                            .zip(features.values())
                            .for_each(|(column, value)| column[lane] = value);
                        waiting.push((a, b, features.is_respelt));
                    }
                }
            }
            let scores = trees::score_together(&self.model.trees, &columns);
            for ((a, b, is_respelt), score) in waiting.drain(..).zip(scores) {
                memo.put(a, b, self.band(score, is_respelt));
            }
        }
    }

    fn field(&self) -> &Field {
        self.mentions.names
    }

    fn prefetch_values(&self, profiles: &[ProfileId]) {
        self.mentions.prefetch(profiles);
    }

    fn holders(&self, _: &Owners) -> Vec<u32> {
        holders_by_word(self.mentions.names, &self.mentions.owners_per_word)
    }

    fn features(&self, left: ProfileId, right: ProfileId) -> Option<Features> {
        match self.sort(left, right) {
            Sorted::Scored(features) => Some(features),
            _ => None,
        }
    }

    fn difference(&self, left: ProfileId, right: ProfileId) -> Option<String> {
        difference::describe(self.mentions.names, &self.mentions.closest(left, right)?)
    }
}
