//! What is known beyond the two names, when a query is compared with a register's name: what the
//! file shows about the query's words, and what the register says of the entry.

use smallvec::SmallVec;

use crate::prepare::field::{Query, Word, WordTexts};

/// What other queries and the register's places say of a query.
pub(crate) struct Surroundings<'a> {
    /// How many names the register has.
    pub names: u64,
    /// For each of the register's words, how often it is all that tells two entries' names apart.
    pub telling: &'a [f32],
    /// For each of the query's words, how often queries add that word to a name, from 0 to 1.
    pub optional: Vec<f32>,
    /// Whether the query fills a fixed-width field, and so may have been cut short.
    pub is_cut: bool,
    /// Two masks over the query's words: those that name a town of the register, and those that
    /// name a wider area.
    pub places: [u64; 2],
}

impl Surroundings<'_> {
    pub(super) fn most_telling<'w>(&self, words: impl Iterator<Item = &'w Word>) -> f32 {
        words.filter_map(|word| self.telling.get(word.number as usize)).copied().fold(0.0, f32::max)
    }
}

/// What is known of one of the register's entries that has the mentioned name.
#[derive(PartialEq)]
pub(crate) struct Holder<'a> {
    /// Whether the name is the entry's main name, and not one of its other names.
    pub is_first_name: bool,
    pub has_form: bool,
    /// Whether the entry's legal form agrees with the query's, or `None` unless both have one.
    pub forms_agree: Option<bool>,
    /// Two masks over the query's words: those that name the entry's town, and those that name its
    /// wider area. A mask is `None` if the entry has no such place.
    pub places: [Option<u64>; 2],
    /// How many entries have the name.
    pub namesakes: usize,
    /// How many names the entry has. Better-known organisations have more.
    pub names: usize,
    /// Whether the query has the entry's name exactly as it is written, legal form included.
    pub is_quoted: bool,
    /// The cleaned names of the entry's town and area.
    pub place_names: SmallVec<[&'a str; 2]>,
}

impl Holder<'_> {
    /// Returns a mask of the query's words that name the entry's town or its wider area.
    pub(super) fn place_words(&self) -> u64 {
        self.places.iter().flatten().fold(0, |words, more| words | more)
    }
}

/// Returns how much an unpaired word of the query counts against a name: its rarity, reduced by how
/// often queries add it. A reference such as "4471" counts for nothing. It is never the same twice,
/// so no count could show that queries often add it.
pub(super) fn weight(query: &Query, surroundings: &Surroundings, position: usize) -> f32 {
    const LEAST_DIGITS_OF_REFERENCE: usize = 3;
    let word = &query.words[position];
    let digits = || query.text(word).bytes().filter(u8::is_ascii_digit).count();
    let is_reference = word.has_digit && digits() >= LEAST_DIGITS_OF_REFERENCE;
    if is_reference { 0.0 } else { word.rarity * (1.0 - surroundings.optional[position]) }
}
