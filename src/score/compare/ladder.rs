//! Compares values by a list of tests, such as "exact, then one edit", as a config's `levels`
//! states them. A pair's level is the first test that it passes, or `other` if it passes none.

use super::distance::{jaro_winkler, within_damerau, within_levenshtein};
use super::{Comparer, LevelName, Memo};
use crate::base::ids::{ProfileId, ValueId};
use crate::base::numbers;
use crate::config::Test;
use crate::prepare::field::clean::date;
use crate::prepare::field::{Field, Vectors, Word};

/// The cosine test reads runs of this many characters.
const GRAM_LENGTH: usize = 3;
/// A cosine is computed in 32 bits, so it may fall this far short of a bound that it meets.
const COSINE_TOLERANCE: f64 = 1e-6;

pub(super) struct Ladder<'a> {
    field: &'a Field,
    tests: Vec<Test>,
    /// The values' vectors of character n-grams. They are built only if there is a cosine test.
    vectors: Option<Vectors>,
    /// The position of the first test that a value passes against itself. Only tests of how many
    /// items two lists share can come before it.
    level_of_equals: u8,
}

impl<'a> Ladder<'a> {
    pub fn new(field: &'a Field, tests: &[Test]) -> Self {
        let has_cosine = tests.iter().any(|test| matches!(test, Test::Cosine { .. }));
        let for_lists = |test: &&Test| matches!(test, Test::ListIntersection { .. });
        Self {
            field,
            tests: tests.to_vec(),
            vectors: has_cosine.then(|| Vectors::of_grams(field, GRAM_LENGTH)),
            level_of_equals: tests.iter().take_while(for_lists).count() as u8,
        }
    }

    /// Makes a ladder of an exact test followed by `others`.
    pub fn after_exact(field: &'a Field, others: &[Test]) -> Self {
        Self::new(field, &[&[Test::Exact {}], others].concat())
    }

    /// Returns the position of the first test that two different values pass.
    fn judge(&self, a: ValueId, b: ValueId) -> u8 {
        let text_a = &self.field.values[a];
        let text_b = &self.field.values[b];
        let numbers = || text_a.parse::<f64>().ok().zip(text_b.parse::<f64>().ok());
        let cosine = self.vectors.as_ref().map(|vectors| f64::from(vectors.cosine(a, b)));
        let passes = |test: &Test| match *test {
            Test::Exact {} | Test::ListIntersection { .. } => false,
            Test::Prefix { length } => text_a.chars().take(length).eq(text_b.chars().take(length)),
            Test::Levenshtein { at_most } => within_levenshtein(text_a, text_b, at_most),
            Test::DamerauLevenshtein { at_most } => within_damerau(text_a, text_b, at_most),
            Test::JaroWinkler { at_least } => jaro_winkler(text_a, text_b) >= at_least,
            Test::TokenOverlap { at_least } => self.jaccard(a, b) >= at_least,
            Test::Cosine { at_least } => cosine >= Some(at_least - COSINE_TOLERANCE),
            Test::NumberDistance { at_most } => {
                numbers().is_some_and(|(a, b)| (a - b).abs() <= at_most)
            }
            Test::RelativeDistance { at_most } => {
                numbers().is_some_and(|(a, b)| (a - b).abs() <= at_most * a.abs().max(b.abs()))
            }
            Test::DateDistance { at_most } => {
                let days = date::day_number(text_a).zip(date::day_number(text_b));
                days.is_some_and(|(a, b)| a.abs_diff(b) <= at_most)
            }
        };
        self.tests.iter().position(passes).unwrap_or(self.tests.len()) as u8
    }

    /// Returns the share of two values' different words that are in both.
    fn jaccard(&self, a: ValueId, b: ValueId) -> f64 {
        let [a, b] = [a, b].map(|value| &self.field.words().of_value[value]);
        let holds =
            |words: &[Word], word: &Word| words.iter().any(|other| other.number == word.number);
        let distinct = |words: &'a [Word]| {
            words.iter().enumerate().filter(move |&(at, word)| !holds(&words[..at], word))
        };
        let shared = distinct(a).filter(|(_, word)| holds(b, word)).count();
        shared as f64 / (distinct(a).count() + distinct(b).count() - shared) as f64
    }
}

/// Says in plain words what two values that pass a test have in common.
fn meaning_of(test: &Test) -> String {
    let percent = |share: f64| numbers::percent(share, 1.0);
    match *test {
        Test::Exact {} => "the same".into(),
        Test::Prefix { length } => {
            format!("the same first {}", numbers::counted(length, "character"))
        }
        Test::Levenshtein { at_most } | Test::DamerauLevenshtein { at_most } => {
            format!("within {}", numbers::counted(at_most, "typo"))
        }
        Test::JaroWinkler { at_least } => {
            format!("at least {} alike in spelling", percent(at_least))
        }
        Test::TokenOverlap { at_least } => {
            format!("at least {} of their words in common", percent(at_least))
        }
        Test::Cosine { at_least } => format!("at least {} alike in wording", percent(at_least)),
        Test::ListIntersection { at_least } => {
            format!("at least {} in common", numbers::counted(at_least, "item"))
        }
        Test::NumberDistance { at_most } => format!("within {at_most} of each other"),
        Test::RelativeDistance { at_most } => format!("within {} of each other", percent(at_most)),
        Test::DateDistance { at_most } => {
            format!("within {}", numbers::counted(at_most as usize, "day"))
        }
    }
}

impl Comparer for Ladder<'_> {
    fn levels(&self) -> Vec<LevelName> {
        let tested = self.tests.iter().map(|test| LevelName::new(test.label(), meaning_of(test)));
        tested.chain([LevelName::new("other", "different")]).collect()
    }

    fn level(&self, left: ProfileId, right: ProfileId, memo: &mut Memo) -> Option<u8> {
        if !self.field.agree(left, right)? {
            if let [Test::Exact {}] = self.tests[..] {
                return Some(1);
            }
            return memo.closest(self.field, left, right, |a, b| self.judge(a, b));
        }
        if self.level_of_equals == 0 {
            return Some(0);
        }
        let shared = || self.field.shared(left, right).count();
        let passes = |test: &Test| matches!(*test, Test::ListIntersection { at_least } if shared() >= at_least);
        let for_lists = &self.tests[..usize::from(self.level_of_equals)];
        Some(for_lists.iter().position(passes).map_or(self.level_of_equals, |at| at as u8))
    }

    fn field(&self) -> &Field {
        self.field
    }
}
