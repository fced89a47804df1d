//! Finds where a register's name lies in a query, and which of their words pair. In "EFT TARN
//! MARINE COLL 4471", the name "Tarn Marine College" spans the three middle words.

use std::ops::Range;

use super::{mask_of, positions_in};
use crate::base::seeded::{hash_text, mix};
use crate::prepare::field::{Query, Word, WordTexts, Words};
use crate::score::compare::alignment::{Alignment, rarity};
use crate::score::compare::presets::organisation::Spelling;
use crate::score::compare::traits::{MOST_WORDS_OF_KIND, Traits};

/// What a run of the query's words loses for each word in it that the name lacks. For scale, a very
/// rare word that the name has gains about 1.
const COST_OF_GAP: f32 = 0.12;
/// What a run of the query's words loses for each break in it, such as a comma.
const COST_OF_BREAK: f32 = 0.05;
/// A run of the query's words may be longer than the name by this many words.
const MOST_WORDS_ADDED: usize = 6;

/// A register's name as it is found in a query.
pub(crate) struct Mention<'a> {
    pub(super) name: &'a str,
    /// The pairing of words. Its first side is the name, and its second is part of the query.
    pub(super) alignment: Alignment<'a>,
    /// A bit for each of the query's words that is paired.
    pub(super) paired: u64,
    /// The query's words from the first that is paired to the last. If none is paired, this is the
    /// clause that is spelt most like the name.
    pub(super) span: Range<usize>,
    /// The share of the name's n-grams that the whole query has, and then the share of the query's
    /// that the name has. An n-gram counts by the square of its inverse document frequency.
    pub(super) gram_shares: [f32; 2],
}

impl<'a> Mention<'a> {
    pub fn of(query: &'a Query, name: &'a str, words: &'a [Word]) -> Self {
        let around = match best_run(query, words) {
            Some((run, 0)) => run,
            // The name's missing words may stand next to the run in another spelling, so the
            // alignment looks a little further.
            Some((run, missing)) => {
                let clause = query.clause_around(run.clone());
                let reach = missing + 2;
                run.start.saturating_sub(reach).max(clause.start)..(run.end + reach).min(clause.end)
            }
            None => likest_clause(query, name),
        };
        let around = around.start..around.end.min(around.start + Words::MOST_PER_VALUE);
        let alignment =
            Alignment::of_words(query, words, &query.words[around.clone()]).with_cognates(query);
        let is_paired = |at: &usize| alignment.sides[1].is_paired(at - around.start);
        let paired: u64 = around.clone().filter(is_paired).map(|at| 1 << at).sum();
        let span = match paired {
            0 => around,
            _ => paired.trailing_zeros() as usize..paired.ilog2() as usize + 1,
        };
        Self { name, alignment, paired, span, gram_shares: [0.0; 2] }
    }

    pub fn with_gram_shares(self, gram_shares: [f32; 2]) -> Self {
        Self { gram_shares, ..self }
    }

    /// Returns the cosine of the name's n-grams and the whole query's.
    pub(super) fn cosine(&self) -> f32 {
        (self.gram_shares[0] * self.gram_shares[1]).sqrt()
    }

    /// Returns a bit for each of the query's words that is paired with a word of the name.
    pub fn paired(&self) -> u64 {
        self.paired
    }

    /// Returns the summed rarity of the name's words that are found, less that of its words that
    /// are not.
    pub fn balance(&self) -> f32 {
        self.alignment.shared - rarity(self.alignment.sides[0].extras())
    }

    /// Returns whether every word of the name is found in the query.
    pub fn is_whole(&self) -> bool {
        !self.alignment.sides[0].has_extras()
    }

    /// Returns whether the query has another number or direction where the name has one, as "Fund
    /// II" has against "Fund III".
    pub fn names_a_sibling(&self, query: &Query) -> bool {
        let is_number = |word: &Word| {
            word.mark.is_number() || query.text(word).bytes().all(|byte| byte.is_ascii_digit())
        };
        let around = self.span.start.saturating_sub(1)..query.words.len().min(self.span.end + 1);
        let added = positions_in(mask_of(around) & !self.paired).map(|at| &query.words[at]);
        self.alignment.sides[0].extras().any(|missing| {
            let contradicts = |other: &Word| {
                is_number(missing) && is_number(other)
                    || missing.mark.is_direction()
                        && other.mark.is_direction()
                        && missing.mark != other.mark
            };
            added.clone().any(contradicts)
        })
    }

    /// Returns the words of the mention as traits, without any measures, and the mention's kind. A
    /// word that the query adds is another trait than the same word missing from it.
    pub fn traits(&self, query: &Query) -> (Traits, Option<u64>) {
        let hash = |word: &Word| hash_text(query.text(word));
        let others = positions_in(mask_of(0..query.words.len()) & !self.paired);
        let added = others.map(|at| mix(hash(&query.words[at])));
        let traits = Traits {
            measures: Vec::new(),
            extra_words: self.alignment.sides[0].extras().map(hash).chain(added).collect(),
            shared_words: self.alignment.sides[0].paired().map(hash).collect(),
        };
        let extras = &traits.extra_words;
        let has_kind = self.alignment.solid > 0 && (1..=MOST_WORDS_OF_KIND).contains(&extras.len());
        let kind = has_kind.then(|| extras.iter().copied().fold(0, u64::wrapping_add));
        (traits, kind)
    }

    /// Describes the mention for a person, as in `all of "tarn college", with "eft 4471"`.
    pub fn describe(&self, query: &Query) -> String {
        const MOST_SHOWN: usize = 5;
        let listed = |words: &mut dyn Iterator<Item = &Word>| {
            let words = Vec::from_iter(words.map(|word| query.text(word)));
            let more = if words.len() > MOST_SHOWN { " …" } else { "" };
            (!words.is_empty())
                .then(|| format!("\"{}{more}\"", words[..words.len().min(MOST_SHOWN)].join(" ")))
        };
        let others = mask_of(0..query.words.len()) & !self.paired;
        let lacks = listed(&mut self.alignment.sides[0].extras());
        let adds = listed(&mut positions_in(others).map(|at| &query.words[at]));
        let name = self.name;
        match (lacks, adds) {
            _ if self.paired == 0 => format!("no word of \"{name}\""),
            _ if self.names_a_sibling(query) => {
                format!("\"{name}\" with another number or direction")
            }
            (None, None) => format!("all of \"{name}\""),
            (None, Some(adds)) => format!("all of \"{name}\", with {adds}"),
            (Some(lacks), None) => format!("\"{name}\" without {lacks}"),
            (Some(lacks), Some(adds)) => format!("\"{name}\" without {lacks}, with {adds}"),
        }
    }
}

/// Finds the run of the query's words that has most of a name's words with the fewest others
/// between them. Returns that run and how many of the name's words it lacks, or `None` if the query
/// and the name share no word.
fn best_run(query: &Query, name: &[Word]) -> Option<(Range<usize>, usize)> {
    let places_in_name = |word: &Word| {
        name.iter()
            .rev()
            .fold(0_u32, |bits, in_name| bits << 1 | u32::from(in_name.number == word.number))
    };
    let mut places = [0; Query::MOST_WORDS];
    query.words.iter().zip(&mut places).for_each(|(word, bits)| *bits = places_in_name(word));

    let mut best = None;
    let mut highest = 0.0;
    for start in (0..query.words.len()).filter(|&start| places[start] != 0) {
        let mut found = 0_u32;
        let mut score = 0.0;
        for (at, places_of_word) in places[..query.words.len()]
            .iter()
            .enumerate()
            .skip(start)
            .take(name.len() + MOST_WORDS_ADDED)
        {
            let free = places_of_word & !found;
            found |= free & free.wrapping_neg();
            score += if free == 0 { -COST_OF_GAP } else { query.words[at].rarity + COST_OF_GAP };
            score -= COST_OF_BREAK * f32::from(at > start && query.after_break >> at & 1 == 1);
            if score > highest {
                highest = score;
                best = Some((start..at + 1, name.len() - found.count_ones() as usize));
            }
        }
    }
    best
}

/// Returns the clause of the query that shares the most runs of three letters with a name.
fn likest_clause(query: &Query, name: &str) -> Range<usize> {
    let starts = positions_in(query.after_break | 1);
    let clauses = starts.map(|start| query.clause_around(start..start + 1));
    let unlikeness = |clause: &Range<usize>| {
        std::cmp::Reverse(Spelling::of([name, query.phrase(clause.clone())]).shared_trigrams)
    };
    clauses.min_by_key(unlikeness).unwrap_or(0..0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ids::ValueId;
    use crate::config::Kind;
    use crate::prepare::field::clean::vocabulary::GENERAL;
    use crate::prepare::field::{Cleaner, Field, WordNumbers};

    #[test]
    fn a_name_is_found_where_its_words_stand_together() {
        let names = Field::sample(Cleaner::Of(Kind::OrganisationName), &["Tarn Marine College"]);
        let words = names.words();
        for (raw, span, described) in [
            ("Tarn Clinic, Marine College of Tarn", "marine college tarn", "all of"),
            ("EFT TARN MARINE COLL 4471", "tarn marine coll", "with \"eft 4471\""),
            ("Leeds, TARNMARINECOLLEGE", "tarnmarinecollege", "with \"leeds\""),
            ("Colegio, Collegium Marino Tarn", "collegium marino tarn", "with \"colegio\""),
            ("Tarn College", "tarn college", "without \"marine\""),
        ] {
            let query = Query::of(raw, &GENERAL, words, &WordNumbers::of(words)).unwrap();
            let mention =
                Mention::of(&query, &names.values[ValueId(0)], &words.of_value[ValueId(0)]);
            assert_eq!(query.phrase(mention.span.clone()), span);
            assert!(mention.describe(&query).contains(described), "{}", mention.describe(&query));
        }
    }
}
