//! Recognises the numbers and directions by which sister companies differ, as in "Fund II" and
//! "Fund 3", or "Tarn North" and "Tarn South".
//!
//! All spellings of one number get the same mark, so "2", "2nd", "II" and "two" agree.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::fold::is_unspaced;
use crate::config::lexicon::LEXICON;

/// The number or direction that a word stands for, or [`Self::NONE`]. It takes one byte, because it
/// is stored with every word of every name.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct SiblingMark(u8);

/// A mark below this value is a number, and a mark from this value up is a direction.
const FIRST_DIRECTION: u8 = 200;

static SPELT_OUT: LazyLock<HashMap<&str, SiblingMark>> = LazyLock::new(|| {
    let numerals = LEXICON.values.numerals.iter().map(|(word, &number)| (word, number));
    let directions = LEXICON.organisations.directions.values().zip(FIRST_DIRECTION..);
    let directions =
        directions.flat_map(|(words, mark)| words.iter().map(move |word| (word, mark)));
    numerals.chain(directions).map(|(word, mark)| (word.as_str(), SiblingMark(mark))).collect()
});

impl SiblingMark {
    pub const NONE: Self = Self(0);

    pub fn of(word: &str) -> Self {
        // In a script without spaces, a word is a pair of characters, and only its first character
        // is looked up.
        let first = word.chars().next().filter(|&c| is_unspaced(c));
        let word = first.map_or(word, |c| &word[..c.len_utf8()]);
        let number = in_digits(word).or_else(|| in_roman(word));
        let number = number.filter(|&number| number < FIRST_DIRECTION).map(Self);
        number.or_else(|| SPELT_OUT.get(word).copied()).unwrap_or(Self::NONE)
    }

    pub fn is_number(self) -> bool {
        (1..FIRST_DIRECTION).contains(&self.0)
    }

    pub fn is_direction(self) -> bool {
        self.0 >= FIRST_DIRECTION
    }

    pub fn tells_siblings_apart(self) -> bool {
        self != Self::NONE
    }

    pub fn contradicts(self, other: Self) -> bool {
        self != other && self != Self::NONE && other != Self::NONE
    }
}

/// Returns whether a word is a number or a direction in words, and not in digits or Roman numerals.
pub(crate) fn is_spelt_out(word: &str) -> bool {
    in_roman(word).is_none() && SPELT_OUT.contains_key(word)
}

/// Reads a word of four digits as a year in which an organisation may have been founded or named.
pub(crate) fn as_year(word: &str) -> Option<u16> {
    word.parse().ok().filter(|year| word.len() == 4 && (1800..=2040).contains(year))
}

/// Returns whether a word is a year so long ago that it can only be a year of founding. Funds and
/// campaigns, which are numbered by their years, are more recent.
pub(crate) fn is_founding_year(word: &str) -> bool {
    as_year(word).is_some_and(|year| year < 1990)
}

fn in_digits(word: &str) -> Option<u8> {
    let ending = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = word[..word.len() - ending.len()].parse().ok()?;
    (ending.is_empty() || LEXICON.values.ordinal_endings.contains(ending)).then_some(number)
}

/// Reads a lower-case Roman numeral of up to 39.
fn in_roman(word: &str) -> Option<u8> {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let units = word.trim_start_matches('x');
    let tens = word.len() - units.len();
    let units = UNITS.iter().position(|&known| known == units).filter(|_| tens <= 3)?;
    Some((10 * tens + units) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_number_or_direction_has_one_mark() {
        for (number, words) in [(2, "2 02 2nd ii two second zwei"), (14, "14 14th xiv fourteen")] {
            assert!(words.split(' ').all(|word| SiblingMark::of(word) == SiblingMark(number)));
        }
        let [north, south] = ["north", "south"].map(SiblingMark::of);
        assert_eq!(["northern", "norte", "北日"].map(SiblingMark::of), [north; 3]);
        assert!(north.is_direction() && north.contradicts(south));
        assert_eq!(["3m", "2004", "xerox", "日本"].map(SiblingMark::of), [SiblingMark::NONE; 4]);
    }
}
