//! Takes two organisations' names, and gives the shape of their difference by how their words
//! align.
//!
//! The shapes are the levels of a comparison that has no name model, and a feature for one that
//! has.

use super::further::FurtherNames;
use crate::prepare::field::clean::address;
use crate::prepare::field::clean::fold::is_unspaced;
use crate::score::compare::alignment::Alignment;
use crate::score::compare::distance::within_typos;
use crate::score::compare::level::levels;
use crate::score::compare::prior::{ByClass, NEVER};
use crate::score::compare::{Comparer, Level, Memo, Prior};

use crate::base::ids::{ProfileId, ValueId};
use crate::prepare::field::{Field, Owners};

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

#[rustfmt::skip]
fn assumed(level: Shape) -> ByClass {
    match level {
        Shape::Equal           => [0.55,  NEVER, 0.0005, NEVER],
        Shape::Spelling        => [0.07,  0.002, 0.001, NEVER],
        Shape::Abbreviated     => [0.03,  0.004, 0.002, NEVER],
        Shape::Located         => [0.02,  0.005, 0.002, NEVER],
        Shape::Reworded        => [0.008, 0.015, 0.001, NEVER],
        Shape::Alias           => [0.03,  0.005, 0.001, NEVER],
        Shape::Acronym         => [0.005, 0.001, 0.001, NEVER],
        Shape::Rebranded       => [0.015, 0.004, 0.01,  NEVER],
        Shape::Shortened       => [0.05,  0.03,  0.02,  NEVER],
        Shape::Contained       => [0.04,  0.007, 0.02,  NEVER],
        Shape::Extended        => [0.04,  0.13,  0.01,  NEVER],
        Shape::ExtendedRare    => [0.02,  0.07,  0.01,  NEVER],
        Shape::ContainedCommon => [0.01,  0.01,  0.02,  0.001],
        Shape::MostlyShared    => [0.02,  0.03,  0.01,  NEVER],
        Shape::SameStart       => [0.035, 0.12,  0.07,  NEVER],
        Shape::Siblings        => [0.01,  0.40,  0.03,  NEVER],
        Shape::Overlap         => [0.01,  0.07,  0.10,  0.001],
        Shape::NumbersConflict => [0.0002, 0.05, 0.005, NEVER],
        Shape::FaintOverlap    => [0.008, 0.07,  0.50,  0.05],
        Shape::Nothing         => [0.003, 0.01,  0.20,  0.948],
    }
}

pub(super) fn prior() -> Prior {
    Prior {
        look_alike_levels: Shape::Nothing.position(),
        ..Prior::by_level(assumed, [0.35, 0.85, 0.25, 0.9])
    }
}

/// Shared words of this summed rarity seldom come together by chance.
pub(super) const DISTINCTIVE: f32 = 0.6;

pub(super) struct Shapes<'a> {
    pub names: &'a Field,
    pub further: FurtherNames<'a>,
    pub forms: &'a Field,
    /// The parts of the address, if it is compared.
    pub address: Vec<&'a Field>,
}

/// A level, and for names that hold one another, what legal forms may yet change.
#[derive(Clone, Copy)]
struct Judged {
    level: Shape,
    lower_is_shorter: bool,
    extras_are_rare: bool,
    extra_is_number: bool,
}

impl Judged {
    fn pack(self) -> u8 {
        self.level.position() << 3
            | u8::from(self.extra_is_number) << 2
            | u8::from(self.lower_is_shorter) << 1
            | u8::from(self.extras_are_rare)
    }

    fn unpack(byte: u8) -> Self {
        let level = Shape::ALL[usize::from(byte >> 3)];
        Self {
            level,
            extra_is_number: byte & 4 != 0,
            lower_is_shorter: byte & 2 != 0,
            extras_are_rare: byte & 1 != 0,
        }
    }
}

impl Shapes<'_> {
    fn shape(&self, left: ProfileId, right: ProfileId, memo: &mut Memo) -> Option<Shape> {
        let a = self.names.first(left)?;
        let b = self.names.first(right)?;
        if a == b {
            return Some(Shape::Equal);
        }
        let mut judge = |a, b| Judged::unpack(memo.get(a, b, |a, b| self.judge(a, b).pack()));
        let matched = judge(a, b);

        let mut further = self.further.pairs(left, right);
        if matched.level > Shape::Alias
            && further.any(|(a, b)| a == b || judge(a, b).level <= Shape::Abbreviated)
        {
            return Some(Shape::Alias);
        }
        let (shorter, longer) =
            if matched.lower_is_shorter == (a < b) { (a, right) } else { (b, left) };
        let both_legal = || self.forms.cell(left).and(self.forms.cell(right)).is_some();
        Some(match matched.level {
            // The first of a series of companies often has no number.
            Shape::Shortened if matched.extra_is_number && both_legal() => Shape::NumbersConflict,
            Shape::Shortened if self.adds_own_address(longer, shorter) => {
                if both_legal() {
                    Shape::Reworded
                } else {
                    Shape::Located
                }
            }
            Shape::Abbreviated if both_legal() => Shape::Reworded,
            Shape::MostlyShared | Shape::SameStart if both_legal() => Shape::Siblings,
            Shape::Contained if both_legal() => Shape::Rebranded,
            Shape::Shortened if both_legal() => {
                if matched.extras_are_rare {
                    Shape::ExtendedRare
                } else {
                    Shape::Extended
                }
            }
            level => level,
        })
    }

    /// Whether all that a profile's name has after a shorter name is in the profile's address.
    fn adds_own_address(&self, profile: ProfileId, shorter: ValueId) -> bool {
        let parts =
            self.address.iter().filter_map(|field| Some(&field.values[field.first(profile)?]));
        let in_address =
            |word: &str| parts.clone().any(|part| part.split(' ').any(|own| own == word));
        let name = self.names.first(profile).map_or("", |name| &self.names.values[name]);
        let added =
            name.strip_prefix(&self.names.values[shorter]).and_then(|rest| rest.strip_prefix(' '));
        added.is_some_and(|added| added.split(' ').map(address::shortened).all(in_address))
    }

    fn judge(&self, a: ValueId, b: ValueId) -> Judged {
        let alignment = Alignment::of(self.names.words(), a, b);
        let [extra_a, extra_b] = alignment.extra();
        Judged {
            level: classify(&alignment, self.names, a, b),
            lower_is_shorter: extra_a < extra_b,
            extras_are_rare: extra_a.max(extra_b) >= DISTINCTIVE,
            extra_is_number: alignment
                .sides
                .iter()
                .flat_map(|side| side.extras())
                .all(|word| word.mark.is_number()),
        }
    }
}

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

impl Comparer for Shapes<'_> {
    fn levels(&self) -> Vec<String> {
        Shape::labels()
    }

    fn level(&self, left: ProfileId, right: ProfileId, memo: &mut Memo) -> Option<u8> {
        self.shape(left, right, memo).map(Level::position)
    }

    fn field(&self) -> &Field {
        self.names
    }

    fn prefetch_values(&self, profiles: &[ProfileId]) {
        self.names.prefetch_words(profiles);
    }

    fn holders(&self, owners: &Owners) -> Vec<u32> {
        super::holders(self.names, owners)
    }
}

#[cfg(test)]
mod tests {
    use super::Shape::*;
    use super::*;
    use crate::config::Kind;
    use crate::prepare::field::Cleaner;

    /// The level of two names, the second with its town, among others that make "services" common.
    fn level(a: &str, b: &str) -> Shape {
        let others: Vec<String> =
            (0..40).map(|number| format!("Firm{number} Services Group")).collect();
        let all: Vec<&str> = [a, b].into_iter().chain(others.iter().map(String::as_str)).collect();
        let [names, forms] = [Cleaner::Of(Kind::OrganisationName), Cleaner::LegalForm]
            .map(|by| Field::sample(by, &all));
        let towns = Field::sample(Cleaner::Of(Kind::Town), &["Leeds", "Leeds"]);
        let comparer = Shapes {
            names: &names,
            further: FurtherNames::new(&names),
            forms: &forms,
            address: vec![&towns],
        };
        let level = comparer.shape(ProfileId(0), ProfileId(1), &mut Memo::default());
        assert_eq!(level, comparer.shape(ProfileId(1), ProfileId(0), &mut Memo::default()));
        level.unwrap()
    }

    #[test]
    fn names_fall_on_their_levels() {
        for (a, b, expected) in [
            ("Blue Sky Ltd", "BLUESKY LIMITED", Equal),
            ("Müller & Söhne Gerüstbau", "Mueller und Soehne Geruestbau", Spelling),
            ("Orr Kestrel Valves", "Valves, Kestrel Orr", Spelling),
            ("Blue Sky Kestrel", "Kestrel Bluesky", Spelling),
            ("Kestrel International Services", "Kestrel Intl Svcs", Abbreviated),
            ("Kestrel Engineering", "Kestrel Enginee", Abbreviated),
            ("Kestrel Valves", "Kestrel Valves (Leeds)", Located),
            ("Kestrel Valves Ltd", "Kestrel Valves (Leeds) Ltd", Reworded),
            ("Orr Ltd trading as Speedy Print", "Speedy Print", Alias),
            ("Bureau of Marine Science", "BOMS", Acronym),
            ("Avocet Marine Fuel Supply", "Bittern Marine Fuel Supply", Rebranded),
            ("Kestrel", "Kestrel Valves Ltd", Shortened),
            ("山田製作所", "山田製作所大阪工場", Shortened),
            ("Kestrel Valves", "Orr Kestrel Valves", Contained),
            ("Kestrel Ltd", "Kestrel Group Ltd", Extended),
            ("Kestrel Ltd", "Kestrel Valves Ltd", ExtendedRare),
            ("Services", "Kestrel Services", ContainedCommon),
            ("Kestrel Valves", "Kestrel Pumps", SameStart),
            ("Kestrel Valves Ltd", "Kestrel Pumps Ltd", Siblings),
            ("Avocet Valves", "Bittern Valves", Overlap),
            ("Tarn Solar Park 3", "Tarn Solar Park IV", NumbersConflict),
            ("Tarn Solar Park Ltd", "Tarn Solar Park 2 Ltd", NumbersConflict),
            ("East Tarn Fen Wind Farm", "West Tarn Fen Wind Farm", NumbersConflict),
            ("Tarn Solar Park 2", "Tarn Solar Park II", Spelling),
            ("Kestrel - Head Office", "Kestrel (Hull Branch)", Alias),
            ("ABC Services", "ABD Services", FaintOverlap),
            ("QA", "QAHE", FaintOverlap),
            ("NATA Ltd", "NATO", MostlyShared),
            ("Orr", "Kestrel Marine Fuel Supply Division at Orr Wharf", Overlap),
            ("Avocet", "Bittern", Nothing),
        ] {
            assert_eq!(level(a, b), expected, "{a} and {b}");
        }
    }
}
