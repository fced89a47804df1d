//! Sorts the difference between two organisations' names into one of twenty shapes, by how their
//! words align. "Kestrel Intl" against "Kestrel International" is `Abbreviated`, for example.
//!
//! A name model's trees read a shape's position as a feature, so the shapes keep their order. The
//! shapes that need more than the two names, such as `Located`, come only from
//! [`shape_levels`](super::shape_levels).

use crate::base::ids::ValueId;
use crate::prepare::field::Field;
use crate::prepare::field::clean::fold::is_unspaced;
use crate::score::compare::alignment::Alignment;
use crate::score::compare::distance::within_typos;
use crate::score::compare::level::levels;

levels! {
    pub(super) enum Shape {
        /// Equal but for case, punctuation, spacing and the legal form.
        Equal = "equal",
        /// Equal but for typos and word order.
        Spelling = "spelling",
        /// Equal but for words that are cut short or reduced to initials.
        Abbreviated = "abbreviated",
        /// Equal but for an ending that comes from its own address.
        Located = "located",
        /// Either of the last two, where each is a whole legal name.
        Reworded = "reworded",
        /// One of the names that either trades under is the other's.
        Alias = "alias",
        Acronym = "acronym",
        /// A legal or long name whose first words have changed, as after a takeover.
        Rebranded = "rebranded",
        /// One is the start of the other, and they are not both whole legal names.
        Shortened = "shortened",
        /// One is elsewhere in the other, and they are not both whole legal names.
        Contained = "contained",
        /// Both are whole legal names, and one adds common words after the other.
        Extended = "extended",
        /// Both are whole legal names, and one adds rare words after the other.
        ExtendedRare = "extended_rare",
        /// One is in the other, but is made of common words.
        ContainedCommon = "contained_common",
        /// Each has words of its own, but most are shared.
        MostlyShared = "mostly_shared",
        /// Each has words of its own after the same start.
        SameStart = "same_start",
        /// Either of the last two, where each is a whole legal name.
        Siblings = "siblings",
        Overlap = "overlap",
        /// Alike, but with different numbers or directions, as in "Wind Farm 1" and "Wind Farm II".
        NumbersConflict = "numbers_conflict",
        FaintOverlap = "faint_overlap",
        Nothing = "nothing",
    }
}

/// Shared words of this summed rarity seldom come together by chance.
pub(super) const DISTINCTIVE: f32 = 0.6;

pub(super) fn classify(alignment: &Alignment, names: &Field, a: ValueId, b: ValueId) -> Shape {
    let letters_apart = names.words().letters_apart(a, b);
    let letters = |name: ValueId| names.values[name].bytes().filter(|&byte| byte != b' ');
    if letters_apart == 0 && letters(a).eq(letters(b)) {
        return Shape::Equal;
    }
    let length = |name: ValueId| names.values[name].chars().count();
    let [side_a, side_b] = alignment.sides;
    let [extra_a, extra_b] = alignment.extra();
    let shared = alignment.shared;
    let starts_alike = side_a.is_paired(0) && side_b.is_paired(0);
    let has_number = |side: usize| {
        alignment.sides[side].extras().any(|word| word.has_digit || word.mark.is_number())
    };
    let direction = |side: usize| {
        alignment.sides[side].extras().map(|word| word.mark).find(|mark| mark.is_direction())
    };
    let marks_conflict = || {
        has_number(0) && has_number(1)
            || direction(0).zip(direction(1)).is_some_and(|(a, b)| a != b)
    };
    // A slip that moves or adds a space leaves no word to align.
    let slip_at_space = || {
        side_a.words.len() != side_b.words.len()
            && letters_apart <= 2
            && length(a) >= 8
            && !has_number(0)
            && !has_number(1)
            && within_typos(&names.values[a], &names.values[b], 1)
    };

    match (side_a.has_extras(), side_b.has_extras()) {
        (false, false) if alignment.solid == 0 && side_a.words.len() != side_b.words.len() => {
            Shape::Acronym
        }
        (false, false) if alignment.solid == 0 && alignment.loose == 1 => Shape::FaintOverlap,
        // One letter is a quarter of a name such as NATA, and makes another of it.
        (false, false) if length(a).min(length(b)) <= 4 => Shape::MostlyShared,
        (false, false) if alignment.loose > 0 => Shape::Abbreviated,
        (false, false) => Shape::Spelling,
        _ if slip_at_space() => Shape::Spelling,
        _ if shared == 0.0 => Shape::Nothing,
        // In a script without spaces, one other character changes two words.
        _ if !starts_alike
            && !names.values[a].starts_with(is_unspaced)
            && alignment.solid >= 3
            && alignment.sides.iter().all(|side| side.is_paired_from(2))
            && !marks_conflict() =>
        {
            Shape::Rebranded
        }
        (true, true) => match shared / (shared + (extra_a + extra_b) / 2.0) {
            _ if alignment.solid == 0 => Shape::Nothing,
            0.4.. if marks_conflict() => Shape::NumbersConflict,
            0.7.. => Shape::MostlyShared,
            _ if starts_alike && shared >= DISTINCTIVE => Shape::SameStart,
            0.3.. if shared >= DISTINCTIVE => Shape::Overlap,
            _ => Shape::FaintOverlap,
        },
        _ if alignment.solid == 0 => Shape::FaintOverlap,
        _ if shared < DISTINCTIVE => Shape::ContainedCommon,
        _ if starts_alike => Shape::Shortened,
        // A short name turns up somewhere in many a long one.
        _ if extra_a.max(extra_b) > 4.0 * shared => Shape::Overlap,
        _ => Shape::Contained,
    }
}
