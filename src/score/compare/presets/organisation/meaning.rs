//! The features that say what the differing words of two names mean, by their
//! [classes](super::word_classes) and their places. Name model 1 reads none of them.

use super::setting::Setting;
use super::word_classes::{
    AREA, BRANCH, CHEAP, COMMON, DEAR, KIND, PARENT, SITE, STARTS_RELATED_BODY, WordClasses, YEAR,
};
use crate::prepare::field::{Word, Words};
use crate::score::compare::alignment::{Alignment, Side};

/// The features of each name's extra words.
pub(super) const SIDE: [&str; 12] = [
    "common_extras",
    "parent_extra",
    "branch_extra",
    "site_extra",
    "area_extra",
    "year_extra",
    "related_extra",
    "cheap_extras",
    "dear_extra",
    "unexplained_rarity",
    "letter_extras",
    "extras_inside",
];

/// The features of the two names together.
pub(super) const PAIR: [&str; 7] = [
    "order_breaks",
    "shares_number",
    "shares_distinctive",
    "extras_common_start",
    "respelt_in_addresses",
    "respelt_dear",
    "may_be_acronym",
];

/// The words of a field of names, with their classes.
pub(super) struct Meanings<'a> {
    pub words: &'a Words,
    pub classes: &'a WordClasses,
}

impl Meanings<'_> {
    /// Returns the features of one name's extra words, in the order of [`SIDE`].
    pub fn of_extras(&self, side: Side, setting: Setting) -> [f32; SIDE.len()] {
        let (mut any, mut count, mut common, mut cheap, mut letters) = (0, 0, 0, 0, 0);
        let mut unexplained = 0.0;
        for position in side.extra_positions() {
            let word = &side.words[position];
            let classes = self.classes.of(word);
            any |= classes;
            count += 1;
            common += u8::from(classes & COMMON != 0);
            cheap += u8::from(classes & CHEAP != 0);
            letters += u8::from(word.length == 1);
            let is_explained = classes & (CHEAP | BRANCH | AREA) != 0
                || (setting.in_address | setting.in_brackets) >> position & 1 == 1;
            unexplained += if is_explained { 0.0 } else { word.rarity };
        }
        let has = |classes| f32::from(any & classes != 0);
        let share = |some: u8| f32::from(some) / f32::from(count.max(1_u8));
        [
            share(common),
            has(PARENT),
            has(BRANCH),
            has(SITE | KIND),
            has(AREA),
            has(YEAR),
            has(STARTS_RELATED_BODY),
            share(cheap),
            has(DEAR),
            unexplained,
            share(letters),
            f32::from(side.has_extras_inside()),
        ]
    }

    /// Returns the features of the two names together, in the order of [`PAIR`].
    pub fn of_pair(&self, alignment: &Alignment, settings: [Setting; 2]) -> [f32; PAIR.len()] {
        let [a, b] = alignment.sides;
        let position_in = |side: Side, word: &Word| {
            side.words.iter().position(|other| other.number == word.number)
        };
        let (mut order_breaks, mut previous) = (0_u8, 0);
        let (mut shares_number, mut distinctive) = (false, 0.0);
        for word in a.paired() {
            let Some(position) = position_in(b, word) else { continue };
            order_breaks += u8::from(position < previous);
            previous = position;
            shares_number |= word.has_digit;
            let is_general = self.classes.is(word, COMMON | SITE | KIND | AREA | CHEAP);
            distinctive += if is_general { 0.0 } else { word.rarity };
        }
        // Two villages that are one letter apart each have their own spelling in their address.
        let (mut in_addresses, mut is_dear) = ([false; 2], [false; 2]);
        for (number, (side, other)) in [(a, b), (b, a)].into_iter().enumerate() {
            for (position, word) in side.words.iter().enumerate() {
                if side.is_paired(position) && position_in(other, word).is_none() {
                    in_addresses[number] |= settings[number].in_address >> position & 1 == 1;
                    is_dear[number] |= self.classes.is(word, DEAR);
                }
            }
        }
        [
            order_breaks.into(),
            shares_number.into(),
            distinctive,
            self.extras_common_start(a, b),
            f32::from(in_addresses == [true; 2]),
            f32::from(is_dear == [true; 2]),
            self.may_be_acronym(alignment).into(),
        ]
    }

    /// Returns the most first letters that an extra word of one name shares with one of the other,
    /// as "consulting" and "consultants" share seven.
    fn extras_common_start(&self, a: Side, b: Side) -> f32 {
        let text = |word| self.words.text(word).bytes();
        let pairs = a.extras().flat_map(|a| b.extras().map(move |b| (a, b)));
        let starts = pairs
            .filter(|(a, b)| a.first_byte == b.first_byte && a.first_byte.is_ascii())
            .map(|(a, b)| text(a).zip(text(b)).take_while(|(a, b)| a == b).count());
        starts.max().unwrap_or(0) as f32
    }

    /// Returns whether one name is a single word that is made of the starts of the other's words,
    /// as "Cetemar" is of "Centro Tecnológico Marino". It may leave out some of them.
    pub fn may_be_acronym(&self, Alignment { sides: [a, b], .. }: &Alignment) -> bool {
        let ([acronym], name @ [first, _, ..]) =
            (if a.words.len() == 1 { (a.words, b.words) } else { (b.words, a.words) })
        else {
            return false;
        };
        let text = |word| self.words.text(word).as_bytes();
        acronym.first_byte == first.first_byte
            && acronym.first_byte.is_ascii_alphabetic()
            && (3..=LONGEST_ACRONYM).contains(&acronym.length)
            && is_made_of_starts(text(acronym), name.iter().map(text))
    }
}

const LONGEST_ACRONYM: u8 = 10;
/// An acronym takes at most this many letters from one word.
const LONGEST_PIECE: usize = 4;

fn is_made_of_starts<'a>(acronym: &[u8], words: impl Iterator<Item = &'a [u8]>) -> bool {
    // Bit n is set if the first n letters can be made of the words so far. The first word may not
    // be left out, nor give the whole acronym.
    let mut made = 1_u32;
    for (position, word) in words.enumerate() {
        let mut next = if position == 0 { 0 } else { made };
        for done in (0..acronym.len()).filter(|done| made >> done & 1 == 1) {
            let shared = acronym[done..].iter().zip(word).take_while(|(a, b)| a == b).count();
            let most = shared.min(LONGEST_PIECE).min(acronym.len() - usize::from(position == 0));
            next |= ((1 << most) - 1) << (done + 1);
        }
        made = next;
    }
    made >> acronym.len() & 1 == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_acronym_takes_the_starts_of_words_in_order() {
        let abbreviates = |acronym: &str| {
            let words = ["centro", "tecnologico", "marino", "vigo"].map(str::as_bytes);
            is_made_of_starts(acronym.as_bytes(), words.into_iter())
        };
        assert_eq!(["cetemar", "ctv", "centec"].map(abbreviates), [true; 3]);
        assert_eq!(["centr", "cmt", "temar", "ctmx"].map(abbreviates), [false; 4]);
    }
}
