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
        /// The names are equal but for case, punctuation, spacing and the legal form.
        Equal = "equal": "the same name",
        /// The names are equal but for typos and word order.
        Spelling = "spelling": "one name, spelt differently",
        /// The names are equal but for words that are cut short or reduced to initials.
        Abbreviated = "abbreviated": "one name is abbreviated",
        /// One name adds words from its record's address, as "Kestrel Valves (Leeds)" does.
        Located = "located": "one name adds its place",
        /// The names are `Abbreviated` or `Located`, and both have a legal form.
        Reworded = "reworded": "one name is abbreviated or adds its place, and both have a legal form",
        /// A further name of one organisation, such as a trading name, is a name of the other.
        Alias = "alias": "the same under another of their names",
        /// One name is the initials of the other.
        Acronym = "acronym": "one name is the other's initials",
        /// The first words differ and the rest agree, as after a takeover.
        Rebranded = "rebranded": "only the first words differ",
        /// One name is the start of the other, as "Kestrel" is of "Kestrel Valves".
        Shortened = "shortened": "one name is the start of the other",
        /// One name is inside the other, but not at its start.
        Contained = "contained": "one name is inside the other",
        /// Both names have a legal form, and one is the other followed by common words.
        Extended = "extended": "one name adds common words",
        /// Both names have a legal form, and one is the other followed by rare words.
        ExtendedRare = "extended_rare": "one name adds rare words",
        /// One name is inside the other, but has only common words.
        ContainedCommon = "contained_common": "a name of common words is inside the other",
        /// Each name has words that the other lacks, but most words are shared.
        MostlyShared = "mostly_shared": "most words in common",
        /// The names start alike, and then each has words that the other lacks.
        SameStart = "same_start": "names that start alike",
        /// The names are `MostlyShared` or `SameStart`, and both have a legal form.
        Siblings = "siblings": "names like those of sister companies",
        Overlap = "overlap": "some words in common",
        /// The names have different numbers or directions, as "Wind Farm 1" and "Wind Farm II" do.
        NumbersConflict = "numbers_conflict": "names with different numbers, letters or directions",
        FaintOverlap = "faint_overlap": "hardly a word in common",
        Nothing = "nothing": "no word in common",
    }
}

/// Words whose rarities add up to this much are seldom shared by chance.
pub(super) const DISTINCTIVE: f32 = 0.6;

/// A name of at most this many characters is too short to have a typo.
const TINY_NAME: usize = 4;
/// A name must have this many characters before an added or lost space counts as a typo.
const LONG_ENOUGH_FOR_SLIP: usize = 8;

// These apply when each name has words that the other lacks. They are the least fractions of the
// names' words that must be in common for `MostlyShared`, `NumbersConflict` and `Overlap`, with
// each word weighted by its rarity.
const SHARE_FOR_MOSTLY: f32 = 0.7;
const SHARE_FOR_CONFLICT: f32 = 0.4;
const SHARE_FOR_OVERLAP: f32 = 0.3;

/// Returns the shape of the difference between two names, judged by the names alone.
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
    // A typo that adds or drops a space changes the words, so the alignment cannot pair them.
    let slip_at_space = || {
        side_a.words.len() != side_b.words.len()
            && letters_apart <= 2
            && length(a) >= LONG_ENOUGH_FOR_SLIP
            && !has_number(0)
            && !has_number(1)
            && within_typos(&names.values[a], &names.values[b], 1)
    };

    match (side_a.has_extras(), side_b.has_extras()) {
        (false, false) if alignment.solid == 0 && side_a.words.len() != side_b.words.len() => {
            Shape::Acronym
        }
        (false, false) if alignment.solid == 0 && alignment.loose == 1 => Shape::FaintOverlap,
        // In a name as short as NATA, one changed letter makes another name and not a typo.
        (false, false) if length(a).min(length(b)) <= TINY_NAME => Shape::MostlyShared,
        (false, false) if alignment.loose > 0 => Shape::Abbreviated,
        (false, false) => Shape::Spelling,
        _ if slip_at_space() => Shape::Spelling,
        _ if shared == 0.0 => Shape::Nothing,
        // Scripts without spaces are left out, because one changed character there changes two
        // words, which would look like a new start.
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
            SHARE_FOR_CONFLICT.. if marks_conflict() => Shape::NumbersConflict,
            SHARE_FOR_MOSTLY.. => Shape::MostlyShared,
            _ if starts_alike && shared >= DISTINCTIVE => Shape::SameStart,
            SHARE_FOR_OVERLAP.. if shared >= DISTINCTIVE => Shape::Overlap,
            _ => Shape::FaintOverlap,
        },
        _ if alignment.solid == 0 => Shape::FaintOverlap,
        _ if shared < DISTINCTIVE => Shape::ContainedCommon,
        _ if starts_alike => Shape::Shortened,
        // A short name turns up by chance inside many a much longer name.
        _ if extra_a.max(extra_b) > 4.0 * shared => Shape::Overlap,
        _ => Shape::Contained,
    }
}
