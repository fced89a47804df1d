//! Takes two street addresses, and gives a level by their numbers and their other words.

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
        Equal = "equal",
        /// Equal but for typos, abbreviations and what one leaves out.
        Same = "same",
        OtherNumber = "other_number",
        Overlap = "overlap",
        Other = "other",
    }
}

pub(super) struct Street;

impl Definition for Street {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        let lines = stated.address_lines(Cleaner::Of(Kind::Street));
        vec![if lines.is_empty() { stated.own() } else { lines }]
    }

    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        // The frequencies must have the words, even if no pair needs them yet.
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
    let has_own_number = |side: usize| alignment.sides[side].extras().any(|word| word.has_digit);

    // Numbers aside, the share of the plainer address that the other has too.
    let named = |side: usize| rarity(alignment.sides[side].extras().filter(|word| !word.has_digit));
    let shared = rarity(paired().filter(|word| !word.has_digit));
    let share = shared / (shared + named(0).min(named(1)));
    let numbers_differ = !shared_number && has_own_number(0) && has_own_number(1);
    match share {
        0.7.. if numbers_differ => StreetLevel::OtherNumber,
        0.7.. if shared_number || shared >= 0.5 => StreetLevel::Same,
        0.5.. if shared_number && shared >= 0.5 => StreetLevel::Same,
        0.4.. => StreetLevel::Overlap,
        _ => StreetLevel::Other,
    }
}
