//! Reads what a column's header suggests about its contents, using the lexicon's header words. A
//! header is only a clue: it adds to the odds that the column model finds from the values.

use crate::config::Kind;
use crate::config::lexicon::{LEXICON, WordSet};
use crate::prepare::field::clean::fold::{fold, is_unspaced};

/// The fewest bytes that a word needs to be recognised inside a compound word. A shorter word would
/// turn up by chance at the edge of unrelated words.
const SHORTEST_IN_COMPOUNDS: usize = 6;

/// What a header adds to the log odds of the kind that it suggests. That settles what the values
/// leave open, such as whether five digits are a postcode, but does not make `378.50` a VAT number.
pub(super) const CLUE: f64 = 7.0;

/// A column's name, split into folded words: `contactPoint_postalCode` is `contact point postal
/// code`.
pub(super) struct Header {
    words: Vec<String>,
    /// The last number in the name, which tells apart columns such as `NAME1` and `NAME2`.
    pub number: Option<u32>,
}

impl Header {
    pub fn new(name: &str) -> Self {
        let characters: Vec<char> = name.chars().collect();
        let mut spaced = String::new();
        for (at, &c) in characters.iter().enumerate() {
            let ends_capitals = || {
                characters
                    .get(at + 1..at + 3)
                    .is_some_and(|next| next.iter().all(|c| c.is_lowercase()))
            };
            let starts_word = |last: char| {
                c.is_uppercase() && (last.is_lowercase() || last.is_uppercase() && ends_capitals())
                    || last.is_alphabetic() && c.is_numeric()
            };
            spaced.extend(spaced.chars().next_back().is_some_and(starts_word).then_some(' '));
            spaced.push(c);
        }
        let folded = fold(&spaced);
        let number = folded.split(' ').rev().find_map(|word| word.parse().ok());
        let words = folded.split(' ').filter(|word| word.parse::<u32>().is_err());
        Self { words: words.map(String::from).collect(), number }
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Returns all words but the last. The columns of one flattened struct have these in common.
    pub fn parent(&self) -> &[String] {
        self.words.split_last().map_or(&[], |(_, parent)| parent)
    }

    /// Returns the `known` words that the header contains. A known word may match one word of the
    /// header, two or three of them closed up, or the start or end of a compound word.
    pub fn among<'k>(&self, known: &'k WordSet) -> Vec<&'k str> {
        let runs = Vec::from_iter(
            (1..=3).flat_map(|length| self.words.windows(length)).map(<[String]>::concat),
        );
        let is_in = |word: &str, part: &str| match part.starts_with(is_unspaced) {
            true => word.contains(part),
            false => {
                part.len() >= SHORTEST_IN_COMPOUNDS
                    && (word.starts_with(part) || word.ends_with(part))
            }
        };
        let has =
            |part: &&String| runs.contains(part) || self.words.iter().any(|word| is_in(word, part));
        known.iter().filter(has).map(String::as_str).collect()
    }

    /// Returns the first word, if it may say whom the column is about, as `payee` does in
    /// `payee_city`.
    pub fn prefix(&self) -> Option<&String> {
        self.words
            .first()
            .filter(|first| self.words.len() > 1 && !LEXICON.headers.name.contains(*first))
    }

    pub fn has(&self, known: &WordSet) -> bool {
        !self.among(known).is_empty()
    }

    fn ends_with(&self, known: &WordSet) -> bool {
        let whole = self.words.concat();
        self.among(known).iter().any(|part| whole.ends_with(part))
    }

    /// Returns the kind of column that the header suggests. The first rule that fits wins.
    pub fn kind(&self) -> Option<Kind> {
        let headers = &LEXICON.headers;
        let is_code = self.ends_with(&headers.code);
        Some(match () {
            () if self.is_postcode() => Kind::Postcode,
            () if self.has(&headers.phone) => Kind::Phone,
            () if self.has(&headers.birth_date) => Kind::Date,
            () if self.has(&headers.given_name) => Kind::GivenName,
            () if self.has(&headers.family_name) => Kind::FamilyName,
            () if self.has(&headers.town) => Kind::Town,
            () if self.words.last().is_some_and(|last| last == "scheme") => Kind::IdentifierScheme,
            () if self.is_court() => Kind::IdentifierScheme,
            () if self.is_category() => Kind::Text,
            () if self.is_wide_area() => Kind::Region,
            () if self.ends_with(&headers.amount) && self.is_amount() => Kind::Number,
            () if self.has(&headers.street)
                && self.words.last().is_some_and(|last| last != "id") =>
            {
                Kind::Street
            }
            () if self.is_amount() => Kind::Number,
            () if self.has(&headers.date) && !is_code => Kind::Date,
            () if self.is_official_number() || is_code => Kind::Identifier,
            () if self.has(&headers.contact) || self.has(&headers.person) => Kind::PersonName,
            () if self.names_an_organisation() => Kind::OrganisationName,
            () => return None,
        })
    }

    /// Returns the kinds that the header suggests, each with what it adds to that kind's log odds.
    pub fn kind_clues(&self) -> Vec<(Kind, f64)> {
        match self.kind() {
            // A supplier or a client may be a person.
            Some(Kind::OrganisationName) => {
                vec![(Kind::OrganisationName, CLUE), (Kind::PersonName, CLUE / 2.0)]
            }
            // "Code" and "number" end the headers of postcodes and phone numbers too.
            Some(Kind::Identifier) if !self.is_official_number() => {
                vec![(Kind::Identifier, CLUE / 2.0)]
            }
            Some(kind) => vec![(kind, CLUE)],
            None if self.is_name() => [Kind::OrganisationName, Kind::PersonName, Kind::Text]
                .map(|kind| (kind, CLUE / 2.0))
                .into(),
            None if self.is_title() => vec![(Kind::Text, CLUE)],
            None => Vec::new(),
        }
    }

    /// Returns what the header adds to the log odds that its column is the subject.
    pub fn subject_clue(&self) -> f64 {
        let headers = &LEXICON.headers;
        let by_kind =
            self.kind().map_or(f64::from(self.is_name()) * CLUE / 2.0, Self::subject_clue_of);
        let by_role = match () {
            () if self.is_about_another() => -2.0 * CLUE,
            () if self.has(&headers.counterparty) => CLUE / 4.0,
            () if self.has(&headers.payer) => -CLUE / 2.0,
            () if self.is_another_name() => -CLUE / 3.0,
            () => 0.0,
        };
        by_kind + by_role
    }

    /// Returns what a column's being of some kind adds to the log odds that it is the subject.
    pub fn subject_clue_of(kind: Kind) -> f64 {
        match kind {
            Kind::OrganisationName | Kind::PersonName => CLUE / 2.0,
            // These say which part of a name a column holds, but not whose name it is.
            Kind::GivenName | Kind::FamilyName => 0.0,
            _ => -CLUE / 2.0,
        }
    }

    /// Returns whether the header is for the court or the state that keeps a register.
    pub fn is_court(&self) -> bool {
        let headers = &LEXICON.headers;
        self.has(&headers.court) && !self.has(&headers.date) && !self.ends_with(&headers.code)
    }

    /// Returns whether the header is for something of one payment or order, such as its number.
    pub fn is_of_transaction(&self) -> bool {
        let headers = &LEXICON.headers;
        self.has(&headers.transaction) && !self.has(&headers.official_number)
    }

    fn is_postcode(&self) -> bool {
        let headers = &LEXICON.headers;
        let lists = [
            &headers.postcode_alone,
            &headers.street,
            &headers.address_role,
            &headers.counterparty,
            &headers.payer,
            &headers.code,
        ];
        let fits_an_address = |word: &String| lists.iter().any(|list| list.contains(word));
        self.has(&headers.postcode)
            || self.has(&headers.postcode_alone)
                && !self.has(&headers.street)
                && self.words.iter().all(fits_an_address)
    }

    fn names_an_organisation(&self) -> bool {
        let headers = &LEXICON.headers;
        let lists = [&headers.organisation, &headers.counterparty, &headers.payer];
        lists.iter().any(|list| self.ends_with(list) || self.is_title() && self.has(list))
    }

    pub fn is_name(&self) -> bool {
        let names = &LEXICON.headers.name;
        // A word for "name" may also end a compound word, as in the German `Lieferantenname`.
        let ends_compound =
            |word: &String| names.iter().any(|name| name.len() >= 4 && word.ends_with(name));
        self.has(names) || self.words.iter().any(ends_compound)
    }

    pub fn is_title(&self) -> bool {
        self.is_name() && !self.is_wide_area() || self.has(&LEXICON.headers.title)
    }

    /// Returns whether the header announces a title that is not a name, such as the title of a
    /// grant.
    pub fn is_heading(&self) -> bool {
        self.has(&LEXICON.headers.title) && !self.is_name() && !self.is_another_name()
    }

    /// Returns whether the header says anything about the column's contents, as `c1` does not.
    pub fn is_telling(&self) -> bool {
        self.is_title() || self.kind().is_some() && self.words != ["id"]
    }

    pub fn is_birth(&self) -> bool {
        self.has(&LEXICON.headers.birth_date) || self.has(&LEXICON.headers.birth)
    }

    pub fn is_wide_area(&self) -> bool {
        self.has(&LEXICON.headers.wide_area)
    }

    pub fn is_category(&self) -> bool {
        self.ends_with(&LEXICON.headers.category)
    }

    pub fn is_amount(&self) -> bool {
        self.has(&LEXICON.headers.amount) && !self.ends_with(&LEXICON.headers.code)
    }

    pub fn is_official_number(&self) -> bool {
        self.has(&LEXICON.headers.official_number) || self.is_registration()
    }

    /// Returns whether the header suggests a number that may be official, or may only be the row's
    /// key.
    pub fn is_registration(&self) -> bool {
        // These words are keys in the Open Contracting and 360Giving standards. They are never
        // translated, so they are not in the lexicon.
        let is_identifier = |word: &String| word == "identifier" || word == "identifiers";
        let ends_in_id = self.words.last().is_some_and(|last| last == "id" || last == "identifier");
        self.has(&LEXICON.headers.registration)
            || self.words.iter().any(is_identifier) && ends_in_id
    }

    /// Returns whether the column tells when or how a record was stored, rather than what it is
    /// about.
    pub fn is_bookkeeping(&self) -> bool {
        self.has(&LEXICON.headers.bookkeeping)
    }

    /// Returns whether the column is about a contact, a parent company or another party that a
    /// table is never mainly about.
    pub fn is_about_another(&self) -> bool {
        self.has(&LEXICON.headers.contact) || self.has(&LEXICON.headers.related_party)
    }

    /// Returns whether the header suggests places of business, rather than the firms behind them.
    pub fn is_site(&self) -> bool {
        self.has(&LEXICON.headers.site)
    }

    pub fn is_another_name(&self) -> bool {
        self.has(&LEXICON.headers.other_name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_understood_across_languages_and_systems() {
        for (kind, headers) in [
            (
                Kind::OrganisationName,
                "Lieferantenname|Nom du bénéficiaire|Наименование поставщика|取引先名|거래처명|Recipient Org:Name",
            ),
            (
                Kind::Postcode,
                "PSTLZ|BillingPostalCode|CAP sede legale|郵便番号|RegAddress.PostCode",
            ),
            (Kind::Town, "ORT01|City/State|BillingCity|Місто"),
            (Kind::Street, "STRAS|Postal Address|供应商地址|AddressLine2"),
            (Kind::Identifier, "STCEG|VATNumber|사업자등록번호|USt-IdNr."),
            (Kind::Number, "VAT Amount|market_cap|Rechnungsbetrag|支払金額"),
        ] {
            for header in headers.split('|') {
                assert_eq!(Header::new(header).kind(), Some(kind), "{header}");
            }
        }
    }
}
