//! The differences between two names that any reader judges at once, and that the trees are not
//! asked about. Real sets hold too few examples of each for the trees to be sure of them.

use super::features::{Closest, ProfileNames};
use super::shape::Shape;
use super::word_classes::{BRANCH, SERIES, STARTS_RELATED_BODY, YEAR};
use crate::base::ids::ProfileId;
use crate::prepare::field::Word;
use crate::prepare::field::clean::fold::{is_unspaced, without_digraphs};
use crate::prepare::field::clean::legal_form::{self, ANY_LANGUAGE};
use crate::prepare::field::clean::name_suffix::names_related_body;
use crate::prepare::field::clean::sibling_mark::{is_founding_year, is_spelt_out};
use crate::score::compare::alignment::Side;

pub(super) enum Ruling {
    Equal,
    /// The names are as surely one as two spellings can be.
    Respelt,
    /// One name is that of a body that is attached to the other, such as its friends.
    RelatedBody,
    /// The names are those of two members of a series.
    Conflict,
    Nothing,
}

/// Two profiles, with the closest of their names.
pub(super) struct NamePair<'a> {
    pub names: &'a ProfileNames<'a>,
    pub profiles: [ProfileId; 2],
    pub closest: &'a Closest<'a>,
}

impl NamePair<'_> {
    /// Applies the rules that every name model has.
    pub fn basic_ruling(&self) -> Option<Ruling> {
        Some(match (self.closest.shape, self.closest.first_shape) {
            (_, Shape::Equal) => Ruling::Equal,
            (Shape::Spelling, Shape::Spelling) if self.are_accepted_spellings() => Ruling::Equal,
            (Shape::Nothing, _) => Ruling::Nothing,
            (Shape::NumbersConflict, _) => Ruling::Conflict,
            (Shape::Shortened, _) if self.only_adds_number() => Ruling::Conflict,
            _ => return None,
        })
    }

    /// Applies the rules of a name model that reads the classes of words.
    pub fn full_ruling(&self) -> Option<Ruling> {
        let Closest { shape, first_shape, alignment, .. } = self.closest;
        match shape {
            Shape::Equal if shape != first_shape && self.differ_by_branch() => {
                Some(Ruling::Respelt)
            }
            _ if shape != first_shape || *shape == Shape::Equal => self.basic_ruling(),
            Shape::Nothing => {
                (!self.names.meanings().may_be_acronym(alignment)).then_some(Ruling::Nothing)
            }
            Shape::Spelling if self.spell_out_unlike_numerals() => Some(Ruling::Conflict),
            _ if self.differ_by_founding_year() || self.differ_by_run_in_form() => {
                Some(Ruling::Respelt)
            }
            _ if self.differ_by_series_letter() => Some(Ruling::Conflict),
            _ if self.one_is_related_body() => Some(Ruling::RelatedBody),
            _ => self.basic_ruling(),
        }
    }

    fn sides(&self) -> [Side<'_>; 2] {
        self.closest.alignment.sides
    }

    fn text(&self, word: &Word) -> &str {
        self.names.names.words().text(word)
    }

    fn name(&self, side: usize) -> &str {
        &self.names.names.values[self.closest.names[side]]
    }

    fn have_forms(&self) -> [bool; 2] {
        self.profiles.map(|profile| self.names.has_legal_form(profile))
    }

    /// The first company of a series often has no number, so "Tarn Solar Ltd" and "Tarn Solar 2
    /// Ltd" conflict just as "Tarn Solar 1 Ltd" and "Tarn Solar 2 Ltd" do.
    fn only_adds_number(&self) -> bool {
        let mut extras = self.sides().into_iter().flat_map(Side::extras);
        extras.all(|word| word.mark.is_number()) && self.have_forms() == [true; 2]
    }

    /// Returns whether the names differ only as "ü" and "ue" do, or as "3" and "three".
    fn are_accepted_spellings(&self) -> bool {
        let [a, b] = self.sides();
        let letters = |word: &Word| without_digraphs(self.text(word));
        let are_one_word = |(a, b): (&Word, &Word)| {
            let are_one_number = a.mark == b.mark && a.mark.is_number() && a.first_byte.is_ascii();
            are_one_number || letters(a).eq(letters(b))
        };
        a.words.len() == b.words.len() && a.words.iter().zip(b.words).all(are_one_word)
    }

    /// "Orr Valves (Hull Branch)" has "Orr Valves" as a further name. That is surer than a trading
    /// name, which the trees cannot tell it from.
    fn differ_by_branch(&self) -> bool {
        let ProfileNames { names, classes, .. } = self.names;
        (0..2).all(|side| {
            let profile = self.profiles[side];
            let whole = names.first(profile).map_or("", |name| &names.values[name]);
            let Some(suffix) = whole.strip_prefix(self.name(side)) else { return false };
            let mut added =
                self.names.first_words(profile).iter().skip(self.sides()[side].words.len());
            suffix.is_empty()
                || added.any(|word| classes.is(word, BRANCH))
                || suffix.starts_with(is_unspaced) && self.names.has_brackets(profile)
        })
    }

    /// "First Manchester" and "One Manchester" are two names, though both words are "1".
    fn spell_out_unlike_numerals(&self) -> bool {
        let [a, b] = self.sides();
        a.words.iter().zip(b.words).any(|(a, b)| {
            let are_one_number = a.mark == b.mark && a.mark.is_number();
            are_one_number
                && a.first_byte != b.first_byte
                && [a, b]
                    .iter()
                    .all(|word| word.first_byte.is_ascii() && is_spelt_out(self.text(word)))
        })
    }

    /// "FC Pendrich 1909" is also written "FC Pendrich 09" and "FC Pendrich".
    fn differ_by_founding_year(&self) -> bool {
        let adds_year = |dated: Side, other: Side| {
            let Some(year) = dated.only_extra().map(|position| &dated.words[position]) else {
                return false;
            };
            self.names.classes.is(year, YEAR)
                && is_founding_year(self.text(year))
                && other.extras().all(|short| self.text(short) == &self.text(year)[2..])
        };
        let [a, b] = self.sides();
        self.closest.alignment.solid >= 2 && (adds_year(a, b) || adds_year(b, a))
    }

    /// "BayWaAG" is "BayWa AG" without its space. A shorter name may end so by chance, as "Rossa"
    /// does beside "Ros SA".
    fn differ_by_run_in_form(&self) -> bool {
        const SHORTEST_NAME: usize = 5;
        let (with_form, run_in) = match self.have_forms() {
            [true, false] => (self.name(0), self.name(1)),
            [false, true] => (self.name(1), self.name(0)),
            _ => return false,
        };
        let is_form = |rest: &str| {
            let form = legal_form::at_end(&[rest], 0, ANY_LANGUAGE);
            form.is_some_and(|(form, _)| form.letters > 1 && form.family.is_some())
        };
        with_form.len() >= SHORTEST_NAME && run_in.strip_prefix(with_form).is_some_and(is_form)
    }

    /// "Fund A" is not "Fund B". Nor is "Orr Fund Ltd" the same company as "Orr Fund B Ltd".
    fn differ_by_series_letter(&self) -> bool {
        let letter_position = |side: Side| {
            let is_letter = |word: &Word| word.length == 1 && word.first_byte.is_ascii_alphabetic();
            side.only_extra().filter(|&position| position > 0 && is_letter(&side.words[position]))
        };
        let adds_letter = |lettered: Side, position: usize, other: Side| {
            !other.has_extras()
                && self.names.classes.is(&lettered.words[position - 1], SERIES)
                && self.have_forms() == [true; 2]
        };
        let [a, b] = self.sides();
        match (letter_position(a), letter_position(b)) {
            (Some(in_a), Some(in_b)) => in_a == in_b,
            (Some(position), None) => adds_letter(a, position, b),
            (None, Some(position)) => adds_letter(b, position, a),
            (None, None) => false,
        }
    }

    /// "Friends of Ashgarth Museum" has all the words of "Ashgarth Museum", and often its address.
    fn one_is_related_body(&self) -> bool {
        let sides = self.sides();
        (0..2).any(|side| {
            !sides[1 - side].has_extras()
                && sides[side].extras().any(|word| self.names.classes.is(word, STARTS_RELATED_BODY))
                && names_related_body(self.name(side))
                && !names_related_body(self.name(1 - side))
        })
    }
}
