//! Gathers what the name model needs to know beyond the two names.
//!
//! In "ACME LEEDS INV", for example, it matters that Leeds is the entry's town, that queries often
//! add "inv" to a name, and whether the text was cut short by a field of fixed width.

use std::cell::OnceCell;

use super::MatchModel;
use super::index::{AREA, Index, NamedCountry, NamedPlace, TOWN};
use super::queries::StatedPlaces;
use crate::base::ids::{ProfileId, ValueId};
use crate::prepare::field::clean::fold::fold;
use crate::prepare::field::clean::legal_form::{self, ANY_LANGUAGE, languages_of};
use crate::prepare::field::{Query, WordTexts, phrase_hash};
use crate::score::compare::mention::{Holder, Mention, Surroundings};

/// The word that names a place is recorded as one bit of a mask. A place that the query gives in a
/// separate column has no such word, so it gets the last bit, which few queries are long enough to
/// use.
const BEYOND_TEXT: u64 = 1 << (Query::MOST_WORDS - 1);

/// What the register and the model know about one name of a query.
pub(super) struct Context<'a> {
    pub surroundings: Surroundings<'a>,
    index: &'a Index,
    query: &'a Query<'a>,
    raw: &'a str,
    folded: OnceCell<String>,
    /// The towns that the query names, and then the wider areas that it names.
    places: [Vec<NamedPlace>; 2],
    /// The hashes of the towns in the query's other columns. The comparison of places already
    /// weighs these, so here they only help to choose among entries that share a name.
    stated_towns: &'a [u64],
    countries: Vec<NamedCountry>,
    /// A short legal form from outside the register's languages, such as "A/S". Cleaning leaves
    /// such a form at the end of the text.
    form_in_text: Option<&'static str>,
}

impl<'a> Context<'a> {
    /// Builds the context of a query's name.
    pub fn of(
        raw: &'a str,
        query: &'a Query<'a>,
        stated: &'a StatedPlaces,
        index: &'a Index,
        model: &MatchModel,
    ) -> Self {
        let mut places = index.places.named_in(query);
        for (word, position) in query.words.iter().zip(0..) {
            let implied = model.area_words.get(query.text(word));
            places[AREA].extend(
                implied.map(|area| NamedPlace { hash: phrase_hash(area), words: 1 << position }),
            );
        }
        // An area that the register does not have is ignored, because it may be only another
        // spelling of an area that the register does have.
        let areas = stated.hashes[AREA].iter().filter(|&&hash| index.places.has_area(hash));
        places[AREA].extend(areas.map(|&hash| NamedPlace { hash, words: BEYOND_TEXT }));
        let mut countries = Vec::new();
        if model.reads_countries() {
            countries = index.countries.named_in(raw, query);
            let in_columns = stated.countries.iter();
            countries.extend(in_columns.map(|&code| NamedCountry {
                code,
                words: BEYOND_TEXT,
                is_address: true,
            }));
        }
        // A country counts under the register's spelling of it, so that "UK" is the area of an
        // entry in the "United Kingdom".
        for country in countries.iter().filter(|country| country.is_address) {
            let spellings = index.countries.spellings_in_register(country.code).iter();
            places[AREA].extend(spellings.map(|&hash| NamedPlace { hash, words: country.words }));
        }

        let optional = |word| model.optional_words.get(query.text(word)).copied().unwrap_or(0.0);
        let surroundings = Surroundings {
            names: index.name_field().words().total,
            telling: &index.names.telling,
            optional: query.words.iter().map(optional).collect(),
            // If the cut fell just after a space, trimming has made the query one character shorter
            // than the field.
            is_cut: [0, 1].iter().any(|space| model.cut_widths.contains(&(query.length + space))),
            places: places.each_ref().map(|named| words_of(named.iter())),
        };
        let last_word = query.text.rsplit_once(' ').filter(|_| query.forms.is_empty());
        let form_in_text =
            last_word.and_then(|(_, word)| legal_form::at_end(&[word], 0, ANY_LANGUAGE)?.0.family);
        Self {
            form_in_text,
            surroundings,
            index,
            query,
            raw,
            folded: OnceCell::new(),
            places,
            stated_towns: &stated.hashes[TOWN],
            countries,
        }
    }

    pub fn names_town_of(&self, profile: ProfileId) -> bool {
        let named = || self.places[TOWN].iter().map(|place| &place.hash).chain(self.stated_towns);
        named().next().is_some()
            && self
                .places_of(profile, TOWN)
                .any(|town| named().any(|&hash| hash == phrase_hash(town)))
    }

    /// Describes a profile that has the mentioned name, as the name model needs it.
    pub fn holder(&self, mention: &Mention, name: ValueId, profile: ProfileId) -> Holder<'a> {
        let (names, forms) = (self.index.name_field(), self.index.form_field());
        let entry_forms = forms.values_of(profile);
        let agree =
            || entry_forms.iter().any(|&form| self.query.forms.contains(&&forms.values[form]));
        Holder {
            is_first_name: names.first(profile) == Some(name),
            has_form: !entry_forms.is_empty(),
            forms_agree: (!entry_forms.is_empty() && !self.query.forms.is_empty()).then(agree),
            places: [TOWN, AREA].map(|kind| self.words_naming(profile, kind)),
            namesakes: self.index.names.namesakes[name] as usize,
            names: names.values_of(profile).len(),
            is_quoted: mention.is_whole() && self.quotes(profile),
            place_names: [TOWN, AREA]
                .into_iter()
                .filter_map(|kind| self.places_of(profile, kind).next())
                .collect(),
        }
    }

    fn places_of(
        &self,
        profile: ProfileId,
        kind: usize,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        let field = self.index.place_fields()[kind];
        field.values_of(profile).iter().map(move |&place| &field.values[place])
    }

    /// Returns a mask of the query's words that name the profile's town or area, as `kind` selects.
    /// Returns `None` if the profile has no place of that kind.
    fn words_naming(&self, profile: ProfileId, kind: usize) -> Option<u64> {
        let naming = |place| {
            words_of(self.places[kind].iter().filter(|named| named.hash == phrase_hash(place)))
        };
        if self.places[kind].is_empty() {
            return self.index.place_fields()[kind].cell(profile).map(|_| 0);
        }
        self.places_of(profile, kind).map(naming).reduce(|a, b| a | b)
    }

    /// Returns whether the query and a profile have legal forms, and no language has one of each.
    pub fn has_foreign_form(&self, profile: ProfileId) -> bool {
        let forms = self.index.form_field();
        let entry_forms = forms.values_of(profile).iter().map(|&form| &forms.values[form]);
        let is_foreign = |(a, b): (&str, &str)| a != b && languages_of(a) & languages_of(b) == 0;
        let query_forms = || self.query.forms.iter().copied().chain(self.form_in_text);
        let mut pairs = entry_forms.flat_map(|a| query_forms().map(move |b| (a, b))).peekable();
        pairs.peek().is_some() && pairs.all(is_foreign)
    }

    /// Returns whether the query's address is in a country, and the query names none of the
    /// countries that the profile is in. A country that is part of the name is no address, and
    /// nor is one that is spelt as the profile's town is.
    pub fn is_abroad(&self, mention: &Mention, profile: ProfileId) -> bool {
        let accounted_for = || mention.paired() | self.words_naming(profile, TOWN).unwrap_or(0);
        let places_query =
            |country: &NamedCountry| country.is_address && country.words & accounted_for() == 0;
        if !self.countries.iter().any(places_query) {
            return false;
        }
        let of_entry = self.index.countries.of_profile(profile);
        !of_entry.is_empty()
            && !self.countries.iter().any(|named| of_entry.iter().any(|code| named.is_in(code)))
    }

    /// Returns whether the query contains the profile's name as it is written, legal form included.
    fn quotes(&self, profile: ProfileId) -> bool {
        let caption = self.index.captions.get(self.index.profiles.records[profile][0].index());
        self.folded
            .get_or_init(|| fold(self.raw) + " ")
            .contains(&(fold(caption.unwrap_or_default()) + " "))
    }
}

fn words_of<'p>(places: impl Iterator<Item = &'p NamedPlace>) -> u64 {
    places.fold(0, |words, place| words | place.words)
}
