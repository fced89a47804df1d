//! The numbers that a name model's trees read when they score two organisations' names.
//!
//! No feature names a word, which is why the trees work in any language: a word is known only by
//! its length, its place, how many of the file's names have it, and its [`meaning`]. Trees refer to
//! a feature by its position, so a released feature keeps its position and its sense, and new ones
//! go at the end.

use super::borrowed::BorrowedNames;
use super::further::FurtherNames;
use super::meaning::{self, Meanings};
use super::owners_per_word;
use super::setting::Setting;
use super::shape::{Shape, classify};
use super::spelling::Spelling;
use super::word_classes::WordClasses;
use crate::base::ids::{ProfileId, ValueId};
use crate::base::packed::prefetch;
use crate::config::WordOptions;
use crate::prepare::field::{Field, Owners, Word, Words};
use crate::score::compare::Level;
use crate::score::compare::alignment::{Alignment, Side, rarity};

/// Every profile's names, with what the rest of its record says about them.
pub(super) struct ProfileNames<'a> {
    pub names: &'a Field,
    further: FurtherNames<'a>,
    borrowed: BorrowedNames<'a>,
    /// For each word, how many parties have it in their names.
    pub owners_per_word: Vec<u32>,
    pub classes: WordClasses,
    /// What each profile's record says about its first name.
    settings: Vec<Setting>,
    /// For each profile, the first of the consecutive profiles that have the same names and
    /// setting. They all give the same features, so they can share one cached result.
    pub representatives: Vec<ProfileId>,
}

/// The two names, one from each of two profiles, that are most alike.
pub(super) struct Closest<'a> {
    pub shape: Shape,
    pub alignment: Alignment<'a>,
    pub names: [ValueId; 2],
    /// How the two profiles' first names differ. It equals `shape` unless a further name was
    /// closer.
    pub first_shape: Shape,
}

impl<'a> ProfileNames<'a> {
    pub fn new(
        names: &'a Field,
        forms: &Field,
        bracketed: &Field,
        address: &[&Field],
        borrowed: BorrowedNames<'a>,
        owners: &Owners,
        words: &WordOptions,
    ) -> Self {
        let (settings, (owners_per_word, classes)) = rayon::join(
            || Setting::of_all(names, forms, bracketed, address),
            || (owners_per_word(names, owners), WordClasses::new(names.words(), words)),
        );
        let mut first = ProfileId(0);
        let representatives = names.profiles().map(|profile| {
            let differs =
                (names.cell(profile), settings[profile]) != (names.cell(first), settings[first]);
            if differs || borrowed.tell_apart(first, profile) {
                first = profile;
            }
            first
        });
        let representatives = representatives.collect();
        Self {
            names,
            further: FurtherNames::new(names),
            borrowed,
            owners_per_word,
            classes,
            settings,
            representatives,
        }
    }

    /// Asks the processor to load some profiles' words and settings into its cache.
    pub fn prefetch(&self, profiles: &[ProfileId]) {
        for profile in profiles {
            prefetch(&self.representatives, profile.index());
            prefetch(&self.settings, profile.index());
        }
        self.names.prefetch_words(profiles);
    }

    /// Finds the closest of two profiles' names. Returns `None` unless both have a name.
    pub fn closest(&self, left: ProfileId, right: ProfileId) -> Option<Closest<'a>> {
        let align = |(a, b)| {
            let alignment = Alignment::of(self.names.words(), a, b);
            let shape = classify(&alignment, self.names, a, b);
            Closest { shape, alignment, names: [a, b], first_shape: shape }
        };
        let first = align((self.names.first(left)?, self.names.first(right)?));
        let first_shape = first.shape;
        // A profile with many names has many chances to look a little like another. So a further
        // name counts only if it is equal to the other but for spelling or abbreviation.
        let is_evidence = |&(a, b): &_| !self.borrowed.explain([left, right], [a, b]);
        let further = self.further.pairs(left, right).filter(is_evidence).map(align);
        let closest = further
            .filter(|other| other.shape < first_shape && other.shape <= Shape::Abbreviated)
            .min_by_key(|other| other.shape);
        Some(Closest { first_shape, ..closest.unwrap_or(first) })
    }

    /// Returns the words of a profile's first name.
    pub fn first_words(&self, profile: ProfileId) -> &'a [Word] {
        self.names.first(profile).map_or(&[], |name| &self.names.words().of_value[name])
    }

    /// Returns whether a profile's name has a legal form, such as "Ltd".
    pub fn has_legal_form(&self, profile: ProfileId) -> bool {
        self.settings[profile].has_form
    }

    /// Returns whether some words of a profile's first name are in brackets.
    pub fn has_brackets(&self, profile: ProfileId) -> bool {
        self.settings[profile].in_brackets != 0
    }

    pub fn meanings(&self) -> Meanings<'_> {
        Meanings { words: self.names.words(), classes: &self.classes }
    }

    pub fn features(&self, profiles: [ProfileId; 2], closest: &Closest) -> Features {
        let Closest { alignment, names, .. } = closest;
        let spelling = Spelling::of(names.map(|name| &self.names.values[name]));
        let are_first = [0, 1].map(|side| self.names.first(profiles[side]) == Some(names[side]));
        let settings = [0, 1].map(|side| match self.settings[profiles[side]] {
            setting if are_first[side] => setting,
            Setting { has_form, .. } => Setting { has_form, ..Setting::default() },
        });
        let mut sides = [0, 1].map(|side| {
            let (words, setting) = (alignment.sides[side], settings[side]);
            let plain = self.side(words, setting, are_first[side], spelling.lengths[side]);
            (plain, self.meanings().of_extras(words, setting))
        });
        // Sorting the sides makes the features the same whichever profile is on the left.
        if sides[0] > sides[1] {
            sides.swap(0, 1);
        }
        // A slip adds or drops at most two letters, and at most one in eight of the two names'.
        const MOST_EDITS: u32 = 2;
        const LETTERS_PER_EDIT: u32 = 8;
        let is_slip = spelling.edits() <= MOST_EDITS
            && LETTERS_PER_EDIT * spelling.edits() <= spelling.lengths.iter().sum();
        let is_respelt = closest.first_shape <= Shape::Abbreviated || is_slip;
        let pair = (self.pair(closest, &spelling), self.meanings().of_pair(alignment, settings));
        Features { sides, pair, is_respelt }
    }

    /// Returns the features of one of the two names, in the order of [`SIDE`].
    fn side(
        &self,
        side: Side,
        setting: Setting,
        is_first: bool,
        letters: u32,
    ) -> [f32; SIDE.len()] {
        let extra = rarity(side.extras());
        let whole = rarity(side.words.iter());
        let rarest = side.extras().max_by(|a, b| a.rarity.total_cmp(&b.rarity));
        let count = side.extras().count() as f32;
        let share_in = |mask: u32| side.extras_among(mask) as f32 / count.max(1.0);
        [
            extra,
            count,
            extra / whole.max(f32::MIN_POSITIVE),
            rarest.map_or(0.0, |word| word.rarity),
            rarest.map_or(0.0, |word| word.length.into()),
            side.extras().map(|word| word.rarity).reduce(f32::min).unwrap_or(0.0),
            self.fewest_owners(side.extras()),
            f32::from(!side.is_paired(0)),
            f32::from(!side.is_paired(side.words.len().saturating_sub(1))),
            f32::from(side.extras().any(|word| word.has_digit || word.mark.is_number())),
            share_in(setting.in_brackets),
            share_in(setting.in_address),
            whole,
            letters as f32,
            side.words.first().map_or(0.0, |word| word.rarity),
            f32::from(setting.has_form),
            f32::from(!is_first),
        ]
    }

    /// Returns the features of the two names together, in the order of [`PAIR`].
    fn pair(&self, closest: &Closest, spelling: &Spelling) -> [f32; PAIR.len()] {
        let Alignment { sides: [a, b], shared, solid, loose } = closest.alignment;
        let is_in =
            |side: Side, word: &Word| side.words.iter().any(|other| other.number == word.number);
        let equal = || a.words.iter().filter(move |word| is_in(b, word));
        let respelt = || {
            a.paired()
                .filter(move |word| !is_in(b, word))
                .chain(b.paired().filter(move |word| !is_in(a, word)))
        };
        let start = a.words.iter().zip(b.words).take_while(|(a, b)| a.number == b.number);
        let [extra_a, extra_b] = closest.alignment.extra();
        let ratio = |part: u32, whole: u32| part as f32 / whole.max(1) as f32;
        let [length_a, length_b] = spelling.lengths;
        let shorter = length_a.min(length_b);
        let edits = spelling.edits();
        let [trigrams_a, trigrams_b] = spelling.trigrams;
        [
            closest.shape.position().into(),
            closest.first_shape.position().into(),
            shared,
            shared / (shared + (extra_a + extra_b) / 2.0).max(f32::MIN_POSITIVE),
            solid as f32,
            loose as f32,
            equal().map(|word| word.rarity).fold(0.0, f32::max),
            equal().map(|word| word.rarity).reduce(f32::min).unwrap_or(0.0),
            self.fewest_owners(equal()),
            rarity(start.map(|(word, _)| word)),
            respelt().count() as f32,
            respelt().map(|word| word.rarity).fold(0.0, f32::max),
            edits as f32,
            ratio(edits, length_a + length_b),
            ratio(spelling.in_order, shorter),
            spelling.common_start as f32,
            ratio(spelling.common_start, shorter),
            ratio(spelling.common_end, shorter),
            ratio(spelling.shared_trigrams, trigrams_a.min(trigrams_b)),
            ratio(2 * spelling.shared_trigrams, trigrams_a + trigrams_b),
            respelt().map(|word| word.length).min().unwrap_or(0).into(),
            [a, b]
                .iter()
                .filter(|side| {
                    side.is_paired(0)
                        && side.words.first().is_some_and(|word| !is_in(a, word) || !is_in(b, word))
                })
                .count() as f32,
            self.names.words().total.min(Words::FEWEST_TO_COUNT) as f32,
        ]
    }

    /// Returns how many parties have the least widespread of some words, or a very large number if
    /// there are no words.
    fn fewest_owners<'w>(&self, words: impl Iterator<Item = &'w Word>) -> f32 {
        words
            .map(|word| self.owners_per_word[word.number as usize].max(1))
            .min()
            .unwrap_or(u32::MAX) as f32
    }
}

/// The features of each of the two names. A name's extra words are those that have no partner in
/// the other name.
const SIDE: [&str; 17] = [
    "extra_rarity",
    "extra_words",
    "extra_share",
    "rarest_extra",
    "rarest_extra_length",
    "commonest_extra",
    "extra_owners",
    "starts_with_extra",
    "ends_with_extra",
    "extra_number",
    "extras_in_brackets",
    "extras_in_address",
    "rarity",
    "letters",
    "first_rarity",
    "has_form",
    "is_further_name",
];

/// The features of the two names together. A respelt word is one that is paired with another
/// spelling of itself.
const PAIR: [&str; 23] = [
    "shape",
    "first_shape",
    "shared_rarity",
    "shared_share",
    "solid_pairings",
    "loose_pairings",
    "rarest_shared",
    "commonest_shared",
    "shared_owners",
    "start_rarity",
    "respelt_words",
    "rarest_respelt",
    "edits",
    "edit_share",
    "in_order_share",
    "common_start",
    "common_start_share",
    "common_end_share",
    "trigram_containment",
    "trigram_share",
    "shortest_respelt",
    "first_words_respelt",
    "names_in_small_file",
];

pub(crate) struct Features {
    /// The features of each name. The name whose extra words have the lower summed rarity comes
    /// first.
    sides: [([f32; SIDE.len()], [f32; meaning::SIDE.len()]); 2],
    pair: ([f32; PAIR.len()], [f32; meaning::PAIR.len()]),
    /// Whether the names differ only in how they are spelt or abbreviated.
    pub is_respelt: bool,
}

impl Features {
    pub const COUNT: usize =
        2 * (SIDE.len() + meaning::SIDE.len()) + PAIR.len() + meaning::PAIR.len();

    pub fn names() -> impl Iterator<Item = String> {
        let group = |of_sides: &'static [&str], of_pair: &'static [&str]| {
            let of_side = move |side| of_sides.iter().map(move |name| format!("{side}_{name}"));
            let sides = ["lesser", "greater"].into_iter().flat_map(of_side);
            sides.chain(of_pair.iter().map(|&name| name.to_owned()))
        };
        group(&SIDE, &PAIR).chain(group(&meaning::SIDE, &meaning::PAIR))
    }

    pub fn values(&self) -> [f32; Self::COUNT] {
        let Self { sides: [lesser, greater], pair, .. } = self;
        let mut values = [0.0; _];
        let mut start = 0;
        for part in [&lesser.0[..], &greater.0, &pair.0, &lesser.1, &greater.1, &pair.1] {
            values[start..start + part.len()].copy_from_slice(part);
            start += part.len();
        }
        values
    }
}
