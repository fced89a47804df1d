//! Scores names for the saved models and stores that have no name model, and serves nothing else.
//!
//! Such a model has one level for each [`Shape`], and it must go on scoring exactly as it did when
//! it was trained. So this module keeps only the rules that put a pair on those levels, and they
//! must not change. It has no priors, because a run that trains always has a name model.

use super::further::FurtherNames;
use super::shape::{DISTINCTIVE, Shape, classify};
use super::{holders_of_names, owners_per_word};
use crate::base::ids::{ProfileId, ValueId};
use crate::prepare::field::clean::address;
use crate::prepare::field::{Field, Owners};
use crate::score::compare::alignment::Alignment;
use crate::score::compare::{Comparer, Level, LevelName, Memo};

/// The comparer of organisations' names for a saved model that has no name model.
pub(super) struct Shapes<'a> {
    pub names: &'a Field,
    pub further: FurtherNames<'a>,
    pub forms: &'a Field,
    /// The fields of the address, or none if no comparison has the preset `place`.
    pub address: Vec<&'a Field>,
}

/// What two names show by themselves, which fits in one byte of the memo. The flags say how to
/// refine the level once the records' legal forms and addresses are known.
#[derive(Clone, Copy)]
struct Judged {
    level: Shape,
    /// Whether the name with the lower id is the shorter one.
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
            // The first company of a series often has no number: "Tarn Ltd", "Tarn 2 Ltd".
            Shape::Shortened if matched.extra_is_number && both_legal() => Shape::NumbersConflict,
            Shape::Shortened if self.adds_only_address(longer, shorter) => {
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

    /// Returns whether a profile's name is `shorter` followed only by words of the profile's
    /// address.
    fn adds_only_address(&self, profile: ProfileId, shorter: ValueId) -> bool {
        let parts =
            self.address.iter().filter_map(|field| Some(&field.values[field.first(profile)?]));
        let in_address =
            |word: &str| parts.clone().any(|part| part.split(' ').any(|other| other == word));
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

impl Comparer for Shapes<'_> {
    fn levels(&self) -> Vec<LevelName> {
        Shape::names()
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
        holders_of_names(self.names, &owners_per_word(self.names, owners))
    }
}

#[cfg(test)]
mod tests {
    use super::Shape::*;
    use super::*;
    use crate::config::Kind;
    use crate::prepare::field::Cleaner;

    /// Returns the level of two names in Leeds, among other names that make "services" a common
    /// word.
    fn level(a: &str, b: &str) -> Shape {
        let others: Vec<String> =
            (0..40).map(|number| format!("Firm{number} Services Group")).collect();
        let texts: Vec<&str> =
            [a, b].into_iter().chain(others.iter().map(String::as_str)).collect();
        let [names, forms] = [Cleaner::Of(Kind::OrganisationName), Cleaner::LegalForm]
            .map(|by| Field::sample(by, &texts));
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
            ("山田製作所", "山田製作所大阪物流", Shortened),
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
