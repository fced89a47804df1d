//! Takes a query, and gives what the register and the model know of it and of each entry that it
//! may mention: its places, its optional words, and whether it was cut short.

use std::cell::OnceCell;

use super::MatchModel;
use super::index::{AREA, Index, NamedPlace, TOWN};
use crate::base::ids::{ProfileId, ValueId};
use crate::prepare::field::clean::fold::fold;
use crate::prepare::field::{Query, WordTexts, phrase_hash};
use crate::score::compare::mention::{Holder, Mention, Surroundings};

/// The word that a place in a column of its own is taken to be, past those of nearly any query.
const BEYOND_TEXT: u64 = 1 << (Query::MOST_WORDS - 1);

pub(super) struct Context<'a> {
    pub surroundings: Surroundings<'a>,
    index: &'a Index,
    query: &'a Query<'a>,
    raw: &'a str,
    folded: OnceCell<String>,
    /// The towns that it names, and the areas.
    places: [Vec<NamedPlace>; 2],
    /// The comparison of places weighs these, so here they only choose among namesakes.
    stated_towns: &'a [u64],
}

impl<'a> Context<'a> {
    /// `stated` has the hashes of the places in the query's other columns.
    pub fn of(
        raw: &'a str,
        query: &'a Query<'a>,
        stated: &'a [Vec<u64>; 2],
        index: &'a Index,
        model: &MatchModel,
    ) -> Self {
        let mut places = index.places.named_in(query);
        for (word, at) in query.words.iter().zip(0..) {
            let implied = model.area_words.get(query.text(word));
            places[AREA]
                .extend(implied.map(|area| NamedPlace { hash: phrase_hash(area), words: 1 << at }));
        }
        // One that the register lacks may be only another spelling.
        let areas = stated[AREA].iter().filter(|&&hash| index.places.has_area(hash));
        places[AREA].extend(areas.map(|&hash| NamedPlace { hash, words: BEYOND_TEXT }));

        let optional = |word| model.optional_words.get(query.text(word)).copied().unwrap_or(0.0);
        let surroundings = Surroundings {
            names: index.name_field().words().total,
            telling: &index.names.telling,
            optional: query.words.iter().map(optional).collect(),
            // A space at the end has been trimmed.
            is_cut: [0, 1].iter().any(|space| model.cut_widths.contains(&(query.length + space))),
            places: places.each_ref().map(|named| words_of(named.iter())),
        };
        Self {
            surroundings,
            index,
            query,
            raw,
            folded: OnceCell::new(),
            places,
            stated_towns: &stated[TOWN],
        }
    }

    pub fn names_town_of(&self, profile: ProfileId) -> bool {
        let named = || self.places[TOWN].iter().map(|own| &own.hash).chain(self.stated_towns);
        named().next().is_some()
            && self
                .places_of(profile, TOWN)
                .any(|town| named().any(|&own| own == phrase_hash(town)))
    }

    pub fn holder(&self, mention: &Mention, name: ValueId, profile: ProfileId) -> Holder<'a> {
        let (names, forms) = (self.index.name_field(), self.index.form_field());
        let own_forms = forms.values_of(profile);
        let agree =
            || own_forms.iter().any(|&form| self.query.forms.contains(&&forms.values[form]));
        Holder {
            is_first_name: names.first(profile) == Some(name),
            has_form: !own_forms.is_empty(),
            forms_agree: (!own_forms.is_empty() && !self.query.forms.is_empty()).then(agree),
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

    /// None if the profile has no place of that kind.
    fn words_naming(&self, profile: ProfileId, kind: usize) -> Option<u64> {
        let naming =
            |place| words_of(self.places[kind].iter().filter(|own| own.hash == phrase_hash(place)));
        self.places_of(profile, kind).map(naming).reduce(|a, b| a | b)
    }

    fn quotes(&self, profile: ProfileId) -> bool {
        let caption = self.index.captions.get(self.index.profiles.records[profile][0].index());
        self.folded
            .get_or_init(|| fold(self.raw) + " ")
            .contains(&(fold(caption.unwrap_or_default()) + " "))
    }
}

fn words_of<'p>(places: impl Iterator<Item = &'p NamedPlace>) -> u64 {
    places.fold(0, |all, own| all | own.words)
}
