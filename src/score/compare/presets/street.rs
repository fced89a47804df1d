//! The `street` preset, which compares street addresses by their house numbers and their other
//! words. The `place` preset uses the same rules for its streets.

use super::{Definition, Stated};
use crate::base::ids::ValueId;
use crate::config::{Config, Kind};
use crate::prepare::field::{Cleaner, Field, Owners, Recipe};
use crate::score::compare::Comparer;
use crate::score::compare::alignment::{Alignment, rarity};
use crate::score::compare::by_value::ByValue;
use crate::score::compare::level::levels;

levels! {
    pub(super) enum StreetLevel {
        Equal = "equal": "the same address",
        /// The addresses are equal but for typos, abbreviations and parts that one leaves out.
        Same = "same": "the same address, written differently",
        /// The street is the same, and the house numbers differ.
        OtherNumber = "other_number": "the same street, at another number",
        Overlap = "overlap": "addresses with some words in common",
        Other = "other": "different addresses",
    }
}

pub(super) struct Street;

impl Definition for Street {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        let lines = stated.address_lines(Cleaner::Of(Kind::Street));
        vec![if lines.is_empty() { stated.by_kind() } else { lines }]
    }

    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        // This call counts the words. A store keeps the counts, so they are needed even if no pair
        // is compared.
        fields[0].words();
        Box::new(ByValue { field: fields[0], judge })
    }
}

pub(super) fn judge(streets: &Field, a: ValueId, b: ValueId) -> StreetLevel {
    let alignment = Alignment::of(streets.words(), a, b);
    if alignment.solid + alignment.loose == 0 {
        return StreetLevel::Other;
    }
    let side = alignment.sides[0];
    let paired =
        || (0..side.words.len()).filter(|&at| side.is_paired(at)).map(|at| &side.words[at]);
    let shared_number = paired().any(|word| word.has_digit);
    let has_unpaired_number =
        |side: usize| alignment.sides[side].extras().any(|word| word.has_digit);

    // `share` is how much of the less detailed address is also in the other, by the rarity of its
    // words and leaving out numbers.
    let named = |side: usize| rarity(alignment.sides[side].extras().filter(|word| !word.has_digit));
    let shared = rarity(paired().filter(|word| !word.has_digit));
    let share = shared / (shared + named(0).min(named(1)));
    let numbers_differ = !shared_number && has_unpaired_number(0) && has_unpaired_number(1);
    match share {
        0.7.. if numbers_differ => StreetLevel::OtherNumber,
        0.7.. if shared_number || shared >= 0.5 => StreetLevel::Same,
        0.5.. if shared_number && shared >= 0.5 => StreetLevel::Same,
        0.4.. => StreetLevel::Overlap,
        _ => StreetLevel::Other,
    }
}

/// Judges two addresses of sites, where the next house is another entity. They are `Equal` if one
/// has all the words of the other and they share a number. A number that they share does not make
/// up for two that differ: "120 Highway 61" and "480 Highway 61" are two places.
pub(super) fn judge_sites(streets: &Field, a: ValueId, b: ValueId) -> StreetLevel {
    let level = judge(streets, a, b);
    if level != StreetLevel::Same {
        return level;
    }
    let sides = Alignment::of(streets.words(), a, b).sides;
    let shares_number = sides[0].paired().any(|word| word.has_digit);
    if sides.iter().all(|side| side.extras().any(|word| word.has_digit)) {
        StreetLevel::OtherNumber
    } else if shares_number && !sides.iter().all(|side| side.has_extras()) {
        StreetLevel::Equal
    } else {
        StreetLevel::Same
    }
}
