//! Pairs the words of two values, allowing for typos, abbreviations, joined words and initials.

use super::distance::within_typos;
use crate::field::{Word, Words};

pub(super) struct Alignment<'a> {
    words: &'a Words,
    pub sides: [Side<'a>; 2],
    /// The summed rarity of the paired words.
    pub shared: f32,
    /// How many words were paired as themselves, mistyped or joined.
    pub solid: u32,
    /// How many were paired as abbreviations or initials.
    pub loose: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub words: &'a [u32],
    /// A bit for each word that has no partner.
    unpaired: u32,
}

impl<'a> Side<'a> {
    fn new(words: &'a [u32]) -> Self {
        Self { words, unpaired: ((1_u64 << words.len()) - 1) as u32 }
    }

    pub fn is_paired(self, position: usize) -> bool {
        position >= self.words.len() || self.unpaired >> position & 1 == 0
    }

    pub fn is_paired_from(self, position: usize) -> bool {
        self.unpaired >> position == 0
    }

    pub fn has_extras(self) -> bool {
        self.unpaired != 0
    }

    /// The words without a partner, with their positions.
    pub fn extras(self) -> impl Iterator<Item = (usize, u32)> {
        let rest = std::iter::successors(Some(self.unpaired), |bits| Some(bits & bits.wrapping_sub(1)));
        let positions = rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize);
        positions.map(move |position| (position, self.words[position]))
    }

    /// The words without a partner that follow one another from `position`.
    fn run(self, position: usize) -> &'a [u32] {
        &self.words[position..][..(self.unpaired >> position).trailing_ones() as usize]
    }
}

impl<'a> Alignment<'a> {
    /// Aligns two values, surest kind of pairing first.
    pub fn of(words: &'a Words, a: u32, b: u32) -> Self {
        let sides = [a, b].map(|value| Side::new(&words.of_value[value]));
        let mut alignment = Self { words, sides, shared: 0.0, solid: 0, loose: 0 };
        alignment.pair(0, true, |word, run| (word == run[0]).then_some(1));
        for side in [0, 1] {
            alignment.pair(side, true, |word, run| joins(words, word, run));
        }
        alignment.pair(0, true, |word, run| is_typo(words, word, run[0]).then_some(1));
        for side in [0, 1] {
            alignment.pair(side, false, |word, run| initials(words, word, run));
        }
        for side in [0, 1] {
            alignment.pair(side, false, |word, run| abbreviates(words, word, run[0]).then_some(1));
        }
        alignment
    }

    /// Pairs each extra word of one side with the first run of the other's that it `covers`.
    fn pair(&mut self, side: usize, solid: bool, covers: impl Fn(u32, &[u32]) -> Option<usize>) {
        for (position, word) in self.sides[side].extras() {
            let other = self.sides[1 - side];
            let found = other.extras().find_map(|(at, _)| Some((at, covers(word, other.run(at))?)));
            if let Some((at, length)) = found {
                self.sides[side].unpaired &= !(1 << position);
                self.sides[1 - side].unpaired &= !((((1_u64 << length) - 1) as u32) << at);
                let theirs = self.rarity(other.words[at..at + length].iter().copied());
                self.shared += theirs.min(self.words.facts(word).rarity);
                *(if solid { &mut self.solid } else { &mut self.loose }) += 1;
            }
        }
    }

    fn rarity(&self, words: impl Iterator<Item = u32>) -> f32 {
        words.map(|word| self.words.facts(word).rarity).sum()
    }

    /// The summed rarity of each side's extra words.
    pub fn extra(&self) -> [f32; 2] {
        self.sides.map(|side| self.rarity(side.extras().map(|(_, word)| word)))
    }

    /// Whether a side has an extra word that passes a test.
    pub fn has_extra(&self, side: usize, test: impl Fn(&str, &Word) -> bool) -> bool {
        self.sides[side].extras().any(|(_, word)| test(self.words.text(word), self.words.facts(word)))
    }
}

/// How many words of a run, written without spaces, make `word`.
fn joins(words: &Words, word: u32, run: &[u32]) -> Option<usize> {
    if run.len() < 2 || words.facts(run[0]).letters & !words.facts(word).letters != 0 {
        return None;
    }
    let mut rest = words.text(word);
    for (&part, length) in run.iter().zip(1..) {
        rest = rest.strip_prefix(words.text(part))?;
        if rest.is_empty() {
            return Some(length);
        }
    }
    None
}

/// How many words of a run `word` is the initials of.
fn initials(words: &Words, word: u32, run: &[u32]) -> Option<usize> {
    if run.len() < 2 || words.facts(word).has_digit {
        return None;
    }
    let mut length = 0;
    for letter in words.text(word).chars() {
        if run.get(length).is_some_and(|&next| words.text(next).starts_with(letter)) {
            length += 1;
        } else if length == 0 || !"oaf".contains(letter) || length == run.len() {
            // Those three may stand for "of", "and" and "for", which cleaning drops.
            return None;
        }
    }
    (length >= 2).then_some(length)
}

fn is_typo(words: &Words, a: u32, b: u32) -> bool {
    let (facts_a, facts_b) = (words.facts(a), words.facts(b));
    if (facts_a.letters ^ facts_b.letters).count_ones() > 3 || facts_a.has_digit || facts_b.has_digit {
        return false;
    }
    let (a, b) = (words.text(a), words.text(b));
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if short.len() >= 3 && long.strip_prefix(short) == Some("s") {
        return true;
    }
    // Two words that are both in wide use, like "north" and "forth", are not slips of each other.
    let (fewer, more) = (facts_a.values.min(facts_b.values), facts_a.values.max(facts_b.values));
    let both_in_use = facts_a.rarity.max(facts_b.rarity) < 0.75 && fewer * 10 > more;
    let allowed = match long.chars().count() {
        ..=3 => 0,
        4..=7 => usize::from(!both_in_use),
        _ => 2 - usize::from(both_in_use || short.len() < 8),
    };
    allowed > 0 && within_typos(short, long, allowed)
}

/// Whether `short` is the start of `long`, or its skeleton as `svcs` is of `services`.
fn abbreviates(words: &Words, short: u32, long: u32) -> bool {
    let (facts_short, facts_long) = (words.facts(short), words.facts(long));
    if facts_short.letters & !facts_long.letters != 0 || facts_short.has_digit {
        return false;
    }
    let (short, long) = (words.text(short), words.text(long));
    if long.starts_with(short) {
        return !is_numeral(long);
    }
    let mut letters = long.chars();
    let in_order = short.chars().all(|letter| letters.any(|other| other == letter));
    let has_vowel = short.chars().skip(1).any(|letter| "aeiou".contains(letter));
    let same_ends = short.chars().next_back() == long.chars().next_back();
    let skeleton = !has_vowel || same_ends && (4..=5).contains(&short.len()) && long.len() >= 8;
    in_order && skeleton && short.chars().next() == long.chars().next() && !is_numeral(long)
}

/// Whether a word is a small number in Roman numerals or in English.
#[rustfmt::skip]
pub(super) fn is_numeral(word: &str) -> bool {
    let units = word.trim_start_matches('x');
    let roman = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"].contains(&units);
    roman || matches!(word,
        | "one" | "two" | "three" | "four" | "five" | "six" | "seven" | "eight" | "nine" | "ten"
        | "first" | "second" | "third"
    )
}
