//! The merge rule `best_name`, which picks among an entity's names the one that a person would.
//!
//! The commonest spelling is often a poor choice. Most entities have only two or three records, so
//! the count is a tie, and the system that writes the most records may shout or cut names short.
//! Instead the records vote on each word. A name gains by the words that most of them have, and
//! loses by those that few have. Its case and its legal form then count, and so does anything in it
//! that is no part of a name.
//!
//! The choice depends only on one entity's records, so a store and Spark make the same one.

use std::ops::Range;

use smallvec::SmallVec;

use crate::base::ids::RecordId;
use crate::base::packed::prefetch;
use crate::io::table::Texts;
use crate::prepare::field::clean::blemish;
use crate::prepare::field::clean::fold::fold;
use crate::prepare::field::clean::legal_form::{self, ANY_LANGUAGE};

/// A set of spellings, with a bit for each.
type Voters = u32;

/// Only this many of an entity's spellings, those with the most votes, are considered.
const MOST_SPELLINGS: usize = Voters::BITS as usize;

// The merits below are in points. A word that every record has is worth one point, and a word that
// almost none has costs one.
const LEGAL_FORM: f64 = 0.6;
/// The points for spelling a name exactly as all the records do.
const SPELLING: f64 = 0.3;
const PROPER_CASE: f64 = 0.6;
const LOWER_CASE: f64 = -0.3;
/// Systems drop accents far more often than people add wrong ones.
const ACCENTS: f64 = 0.2;
/// The points for each letter and each word only break ties. They favour a word that is spelt out,
/// and "&" over "and".
const LETTER: f64 = 0.004;
const WORD: f64 = -0.02;
/// The points for each part that a comma, a bracket or a dash sets off. Unless it is the legal form,
/// such a part is mostly a place or a department.
const FURTHER_PART: f64 = -0.3;
/// The points for a legal form that another spelling carries on, as "Pty Ltd" does "Pty L".
const CUT_FORM: f64 = -0.2;
const UNTIDY: f64 = -0.4;
const BLEMISH: f64 = -3.0;
/// The share of a short form's votes that also go to the word which it shortens, as "Svcs" shortens
/// "Services".
const LENT_VOTES: f64 = 0.7;

/// A column of names, ready for any entity to choose from.
pub(super) struct Names {
    texts: Texts,
    /// What each row is worth, or an empty list if the run has no weight.
    worth: Vec<Option<f64>>,
}

struct Spelling<'a, K> {
    key: K,
    text: &'a str,
    /// The spelling's share of the entity's votes.
    votes: f64,
}

impl Names {
    pub fn new(texts: Texts, worth: Vec<Option<f64>>) -> Self {
        Self { texts, worth }
    }

    /// Asks the processor to load the names of two entities that will soon choose. It takes two
    /// steps to reach a name, so only the first is taken for the `later` entity.
    pub fn prefetch(&self, soon: &[RecordId], later: &[RecordId]) {
        later.iter().for_each(|row| self.texts.prefetch_place(row.index()));
        let texts = soon.iter().filter_map(|row| self.texts.get(row.index()));
        texts.for_each(|text| prefetch(text.as_bytes(), 0));
    }

    /// Returns the key of the best of an entity's different spellings. Each comes with the rows
    /// that have it.
    pub fn best<K: Copy>(
        &self,
        spellings: impl Iterator<Item = (K, impl Iterator<Item = RecordId>)>,
    ) -> Option<K> {
        let mut tallies = SmallVec::<[(K, &str, [f64; 2]); 8]>::new();
        for (key, mut rows) in spellings {
            let first = rows.next()?;
            // Whole numbers add up exactly, so the order of the rows cannot matter.
            let worth = |row: RecordId| {
                self.worth.get(row.index()).copied().flatten().map_or(0.0, |it| it.abs().ceil())
            };
            let add = |[count, sum]: [f64; 2], row| [count + 1.0, sum + worth(row)];
            let text = self.texts.get(first.index()).unwrap_or_default();
            tallies.push((key, text, rows.fold([1.0, worth(first)], add)));
        }
        let totals = [0, 1].map(|at| tallies.iter().map(|tally| tally.2[at]).sum::<f64>().max(1.0));
        // Records and money vote alike. The root keeps one busy ledger from outvoting all the rest.
        let spelling = |&(key, text, [count, worth]): &(K, _, [f64; 2])| Spelling {
            key,
            text,
            votes: (count / totals[0] + worth / totals[1]).sqrt(),
        };
        best_of(tallies.iter().map(spelling).collect())
    }
}

fn best_of<K: Copy>(mut spellings: SmallVec<[Spelling<K>; 8]>) -> Option<K> {
    spellings.sort_unstable_by(|a, b| b.votes.total_cmp(&a.votes).then(a.text.cmp(b.text)));
    spellings.truncate(MOST_SPELLINGS);
    let total: f64 = spellings.iter().map(|spelling| spelling.votes).sum();
    spellings.iter_mut().for_each(|spelling| spelling.votes /= total);

    let folded: SmallVec<[String; 8]> = spellings.iter().map(|it| fold(it.text)).collect();
    let ballot = Ballot::of(&folded);
    let share = |voters: Voters| {
        let voting = spellings.iter().enumerate().filter(|(at, _)| voters >> at & 1 == 1);
        voting.map(|(_, spelling)| spelling.votes).sum::<f64>()
    };
    let mut merits: SmallVec<[(f64, usize); 8]> = (spellings.iter().zip(0..))
        .map(|(Spelling { text, votes, .. }, at)| {
            let has_form = ballot.with_form >> at & 1 == 1;
            let letters = folded[at].len() as f64;
            let cut = if has_form && is_cut_short(&folded[at], &folded) { CUT_FORM } else { 0.0 };
            (SPELLING * votes + LETTER * letters + looks(text, has_form) + cut, at)
        })
        .collect();
    // A word that every spelling has would add the same to each.
    for word in ballot.words.iter().filter(|word| word.voters != ballot.everyone) {
        let support = share(word.voters) + LENT_VOTES * share(ballot.shortening(word));
        let holders = merits.iter_mut().filter(|(_, at)| word.voters >> at & 1 == 1);
        holders.for_each(|(merit, _)| *merit += 2.0 * support - 1.0 + WORD);
    }

    // Looking for blemishes is the slow part, and can only lower a merit. So it stops at the first
    // spelling that could not win even without one.
    merits.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut best: Option<(f64, usize)> = None;
    for (merit, at) in merits {
        if best.is_some_and(|(most, _)| most >= merit) {
            break;
        }
        // Words that every spelling has cannot speak against one of them.
        let has_blemish = blemish::is_garbled(spellings[at].text)
            || !ballot.all_agree_with(at) && blemish::has_addition(spellings[at].text, &folded[at]);
        let merit = merit + if has_blemish { BLEMISH } else { 0.0 };
        best = best.filter(|&(most, _)| most >= merit).or(Some((merit, at)));
    }
    best.map(|(_, at)| spellings[at].key)
}

/// The words of an entity's spellings, apart from their legal forms. Forms are left out because
/// "Ltd" and "Limited" would split a vote on which they agree.
struct Ballot<'a> {
    words: SmallVec<[Word<'a>; 16]>,
    with_form: Voters,
    everyone: Voters,
}

struct Word<'a> {
    text: &'a str,
    /// The spellings that have this word.
    voters: Voters,
}

impl<'a> Ballot<'a> {
    fn of(folded: &'a [String]) -> Self {
        /// A text of more words is no name, and the time taken grows with their square.
        const MOST_WORDS: usize = 24;
        let mut ballot = Self { words: SmallVec::new(), with_form: 0, everyone: 0 };
        for (at, name) in folded.iter().enumerate() {
            let words: SmallVec<[&str; 12]> =
                name.split_ascii_whitespace().take(MOST_WORDS).collect();
            let proper = without_form(&words);
            ballot.everyone |= 1 << at;
            ballot.with_form |= Voters::from(proper.len() < words.len()) << at;
            for &text in &words[proper] {
                match ballot.words.iter_mut().find(|word| word.text == text) {
                    Some(word) => word.voters |= 1 << at,
                    None => ballot.words.push(Word { text, voters: 1 << at }),
                }
            }
        }
        ballot
    }

    /// Whether every spelling has all the words of the one at this position.
    fn all_agree_with(&self, at: usize) -> bool {
        let mut words = self.words.iter().filter(|word| word.voters >> at & 1 == 1);
        words.all(|word| word.voters == self.everyone)
    }

    /// Returns the spellings that have a short form of `word` in its place.
    fn shortening(&self, word: &Word) -> Voters {
        let shortens = |short: &&Word| {
            let mut letters = word.text.bytes();
            short.voters & word.voters == 0
                && short.text.as_bytes()[0] == word.text.as_bytes()[0]
                // One letter less may as well be the right word beside a slip, unless it is the last.
                && (short.text.len() + 1 < word.text.len() || word.text.starts_with(short.text))
                && short.text.bytes().all(|letter| letters.any(|other| other == letter))
        };
        self.words.iter().filter(shortens).fold(0, |voters, short| voters | short.voters)
    }
}

/// Whether a name ends in the middle of a word of one of the `others`.
fn is_cut_short(name: &str, others: &[String]) -> bool {
    let goes_on =
        |other: &&String| other.as_bytes().get(name.len()).is_some_and(|&next| next != b' ');
    others.iter().filter(goes_on).any(|other| other.starts_with(name))
}

/// Returns the positions of a name's words without the legal form at its end or its start.
fn without_form(words: &[&str]) -> Range<usize> {
    if let Some((_, length)) = legal_form::at_end(words, 1, ANY_LANGUAGE) {
        return 0..words.len() - length;
    }
    legal_form::at_start(words, ANY_LANGUAGE).map_or(0, |(_, length)| length)..words.len()
}

/// Returns the points for a name's legal form, case, accents and punctuation.
fn looks(text: &str, has_form: bool) -> f64 {
    let (mut capitals, mut small, mut further_parts, mut open_brackets) = (0, 0, 0_u32, 0);
    let (mut has_accents, mut has_gap) = (false, false);
    let mut previous = 0;
    for byte in text.bytes() {
        capitals += u32::from(byte.is_ascii_uppercase());
        small += u32::from(byte.is_ascii_lowercase());
        further_parts += u32::from(matches!((previous, byte), (_, b',' | b'(') | (b' ', b'-')));
        open_brackets += i32::from(byte == b'(') - i32::from(byte == b')');
        has_gap |= (previous, byte) == (b' ', b' ');
        previous = byte;
    }
    // Nearly all names are ASCII, whose bytes are far quicker to count than characters.
    let foreign = if text.is_ascii() { "" } else { text }.chars();
    for letter in foreign.filter(|letter| !letter.is_ascii() && letter.is_alphabetic()) {
        capitals += u32::from(letter.is_uppercase());
        small += u32::from(letter.is_lowercase());
        has_accents = true;
    }
    let case = match () {
        () if capitals == 0 && small > 0 => LOWER_CASE,
        // "ORR VALVES Ltd" is still written in capitals.
        () if small >= capitals && small > 0 => PROPER_CASE,
        () => 0.0,
    };
    let is_loose_end = |character: char| {
        character.is_whitespace() || matches!(character, ',' | ';' | ':' | '-' | '*' | '/' | '&')
    };
    let is_untidy = open_brackets != 0
        || text.starts_with(is_loose_end)
        || text.ends_with(is_loose_end)
        || has_gap;
    let traits = [(has_form, LEGAL_FORM), (has_accents, ACCENTS), (is_untidy, UNTIDY)];
    let points: f64 = traits.iter().filter(|(holds, _)| *holds).map(|(_, points)| points).sum();
    points + case + FURTHER_PART * f64::from(further_parts.saturating_sub(has_form.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that the first of some names is chosen, in either order. Each comes with its number
    /// of records.
    #[track_caller]
    fn check(names: &[(&str, usize)]) {
        let spelling = |&(text, count): &(_, usize)| Spelling {
            key: text,
            text,
            votes: (count as f64).sqrt(),
        };
        assert_eq!(best_of(names.iter().map(spelling).collect()), Some(names[0].0));
        assert_eq!(best_of(names.iter().rev().map(spelling).collect()), Some(names[0].0));
    }

    #[test]
    fn a_whole_name_in_proper_case_beats_a_commoner_one() {
        check(&[("Orr Valves Ltd", 1), ("ORR VALVES LTD", 40)]);
        check(&[("Orr Valves Limited", 1), ("Orr Valves", 2), ("Orr Valves Lim", 2)]);
        check(&[("Orr Valves Pty Ltd", 1), ("Orr Valves Pty L", 3)]);
        check(&[("Orr Engineering Services", 1), ("Orr Eng Svcs", 2)]);
        check(&[("Café Müller", 1), ("Cafe Muller", 2), ("CafÃ© MÃ¼ller", 3)]);
    }

    #[test]
    fn a_typical_name_beats_a_slip_in_proper_case() {
        check(&[("ORR VALVES LTD", 9), ("Orr Vlaves Ltd", 1), ("ORR VALVES", 2)]);
        check(&[("TARN REVENUE", 10), ("TARN REVENUE CIS", 20), ("TARN REVENUE PAYE", 8)]);
    }

    #[test]
    fn what_is_no_part_of_a_name_loses() {
        for blemished in [
            "Orr Valves (Hull Branch)",
            "Orr Valves 204817",
            "Orr Valves Ltd c/o Tarn",
            "Orr Valves Ltd - DO NOT USE",
            "Orr Valves Ltd, 12 High Street",
            "Orr Valves Ltd t/a Speedy",
        ] {
            check(&[("ORR VALVES", 1), (blemished, 5)]);
        }
    }
}
