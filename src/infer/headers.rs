//! Takes a column's name, and gives what the lexicon's header words say of it.

use crate::config::Kind;
use crate::field::clean::fold::fold;
use crate::lexicon::{LEXICON, WordSet};

/// A column's name as folded words: `contactPoint_postalCode` is `contact point postal code`.
pub(super) struct Header(Vec<String>);

impl Header {
    pub fn new(name: &str) -> Self {
        let mut spaced = String::new();
        for c in name.chars() {
            let starts_word = |last: char| {
                last.is_lowercase() && c.is_uppercase() || last.is_alphabetic() && c.is_numeric()
            };
            spaced.extend(spaced.chars().next_back().is_some_and(starts_word).then_some(' '));
            spaced.push(c);
        }
        Self(fold(&spaced).split(' ').map(String::from).collect())
    }

    /// Whether a word, or two or three closed up, is among the `known`.
    fn has(&self, known: &WordSet) -> bool {
        let mut runs = (1..=3).flat_map(|length| self.0.windows(length)).map(<[String]>::concat);
        runs.any(|run| known.contains(&run))
    }

    fn ends_with(&self, known: &WordSet) -> bool {
        known.contains(self.last())
    }

    fn last(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// All words but the last, which the parts of a flattened struct share.
    pub fn parent(&self) -> &[String] {
        &self.0[..self.0.len() - 1]
    }

    /// The kind that the name suggests. The values have yet to bear it out.
    pub fn kind(&self) -> Option<Kind> {
        let by_word = [
            (Kind::Postcode, &LEXICON.headers.postcode),
            (Kind::Phone, &LEXICON.headers.phone),
            (Kind::Date, &LEXICON.headers.birth_date),
            (Kind::GivenName, &LEXICON.headers.given_name),
            (Kind::FamilyName, &LEXICON.headers.family_name),
            (Kind::Town, &LEXICON.headers.town),
        ];
        Some(match by_word.into_iter().find(|(_, known)| self.has(known)) {
            Some((kind, _)) => kind,
            None if self.last() == "scheme" => Kind::IdentifierScheme,
            None if self.is_wide_area() || self.ends_with(&LEXICON.headers.category) => Kind::Text,
            None if self.has(&LEXICON.headers.street) && self.last() != "id" => Kind::Street,
            None if self.has(&LEXICON.headers.date) => Kind::Date,
            None if self.is_official_number() || self.ends_with(&LEXICON.headers.code) => {
                Kind::Identifier
            }
            None if self.has(&LEXICON.headers.amount) => Kind::Number,
            None if self.has(&LEXICON.headers.contact) || self.has(&LEXICON.headers.person) => {
                Kind::PersonName
            }
            None if self.has(&LEXICON.headers.organisation)
                && (self.is_name() || self.ends_with(&LEXICON.headers.organisation)) =>
            {
                Kind::OrganisationName
            }
            None => return None,
        })
    }

    pub fn is_name(&self) -> bool {
        self.has(&LEXICON.headers.name)
    }

    pub fn is_title(&self) -> bool {
        self.is_name() && !self.is_wide_area() || self.has(&LEXICON.headers.title)
    }

    pub fn is_birth(&self) -> bool {
        self.has(&LEXICON.headers.birth_date) || self.has(&LEXICON.headers.birth)
    }

    pub fn is_wide_area(&self) -> bool {
        self.has(&LEXICON.headers.wide_area)
    }

    pub fn is_official_number(&self) -> bool {
        // The Open Contracting Data Standard's keys, which no language translates.
        let is_identifier = self.0.iter().any(|word| word == "identifier" || word == "identifiers");
        self.has(&LEXICON.headers.official_number)
            || is_identifier && matches!(self.last(), "id" | "identifier")
    }

    /// Whether the column tells when or how a record was stored, rather than what it is about.
    pub fn is_bookkeeping(&self) -> bool {
        self.has(&LEXICON.headers.bookkeeping)
    }

    /// Whether the column is about someone beside the record's own subject.
    pub fn is_about_another(&self) -> bool {
        self.has(&LEXICON.headers.contact) || self.has(&LEXICON.headers.related_party)
    }

    /// Whether a column of names names places of business, rather than the firms behind them.
    pub fn is_site(&self) -> bool {
        self.has(&LEXICON.headers.site)
    }

    pub fn is_another_name(&self) -> bool {
        self.has(&LEXICON.headers.other_name)
    }
}
