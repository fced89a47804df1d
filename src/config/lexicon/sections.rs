//! What a language's file may hold. Every section and key is optional.
//!
//! Words are written as folding leaves them, unless a key says otherwise: in lower case, without
//! accents or punctuation, and with Greek and Cyrillic in Latin letters.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use serde::Deserialize;

pub(crate) type WordSet = HashSet<String>;

/// One language, or all of them united.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Lexicon {
    /// By family. Two names conflict when both have forms and they share no family. The family
    /// `none` is removed but never compared. Most facts are from GLEIF's ISO 20275 list of entity
    /// legal forms.
    pub legal_forms: IndexMap<String, LegalForm>,
    pub organisations: Organisations,
    pub people: People,
    pub addresses: Addresses,
    pub email: Email,
    pub values: Values,
    pub products: Products,
    pub headers: Headers,
}

/// A family's spellings, by where they may stand. Case, accents, dots and spaces do not matter.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LegalForm {
    /// At the end of a name.
    pub end: Vec<String>,
    /// At its start or its end.
    pub edge: Vec<String>,
    /// At the end, or in the middle, where the form ends the name proper. One of up to four letters
    /// may start it too.
    pub any: Vec<String>,
}

/// Organisations' names.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Organisations {
    /// Dropped from names, if the data is in this language.
    pub stop_words: WordSet,
    /// They show that a column holds organisations' names.
    pub common_words: WordSet,
    /// They show that the names are of places of business, rather than of the firms behind them.
    pub site_words: WordSet,
    /// What a parent company adds to the name that its subsidiaries share, such as "holdings".
    pub parent_words: WordSet,
    /// Words that stand in for a name, such as "various". Two may be closed up, as in `onetime`.
    pub stand_ins: WordSet,
    /// Words that a stand-in may hold beside those, such as "supplier".
    pub stand_in_fillers: WordSet,
    /// Phrases that announce another name, even at the start: "trustee for".
    pub aliases_anywhere: Vec<String>,
    /// Those that do so only after a name: "trading as".
    pub aliases_after_name: Vec<String>,
    /// Those that need a word after them too: "aka".
    pub aliases_between_names: Vec<String>,
    /// As written, what begins the name of an agent or addressee: "c/o".
    pub addressee_marks: Vec<String>,
    /// The last word of a suffix that names a branch, or its last two closed up.
    pub branch_endings: WordSet,
    /// The first word of such a suffix.
    pub branch_beginnings: WordSet,
    /// The words for each direction, by its English name.
    pub directions: IndexMap<String, Vec<String>>,
    /// Legal forms that are long enough to be known despite one typo.
    pub often_mistyped_forms: Vec<String>,
    /// Legal forms that are shortened to a character in brackets, as written, each with its
    /// spelling.
    pub form_marks: IndexMap<String, String>,
}

/// People's names.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct People {
    /// Dropped from the start of a name.
    pub titles: WordSet,
    /// Enough common ones to tell a column of them from one of other words.
    pub given_names: WordSet,
}

/// Street addresses.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Addresses {
    /// Each word's short form. An empty one drops the word.
    pub abbreviations: HashMap<String, String>,
    /// Endings that are parted from a street's name, each with its short form.
    pub joined_endings: IndexMap<String, String>,
    /// Kinds of street, in their short forms.
    pub street_words: WordSet,
    /// Kinds of street that are joined to the street's name.
    pub street_endings: Vec<String>,
    /// A number after one of these is no postcode.
    pub before_numbers: WordSet,
}

/// Email addresses and websites.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Email {
    /// The first label of each domain where anyone can have a mailbox.
    pub free_providers: WordSet,
    /// That of each website where anyone can have a page.
    pub shared_sites: WordSet,
    /// Those that most organisations have.
    pub generic_mailboxes: WordSet,
    /// Those that stand for no address, beside the usual placeholders.
    pub placeholder_mailboxes: WordSet,
}

/// Values of any kind.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Values {
    /// What people type for "unknown", without spaces.
    pub placeholders: Vec<String>,
    /// As written after the `#`, for a formula's failures that lack the usual `!`, `?` or `/`.
    pub spreadsheet_errors: Vec<String>,
    /// As written before the colon of LibreOffice's `Err:502`.
    pub numbered_errors: Vec<String>,
    /// What a row of totals is called, without spaces.
    pub totals: WordSet,
    /// Numbers below 200, spelt out, each with its value.
    pub numerals: HashMap<String, u8>,
    /// What follows the digits of an ordinal.
    pub ordinal_endings: WordSet,
    /// How each month's name starts, in lower case with its accents, and the month's number.
    pub months: IndexMap<String, u32>,
}

/// Products' titles. These words keep their accents.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Products {
    /// The unit that each is compared in, and how many of that it is.
    pub units: HashMap<String, (String, f64)>,
    /// Each with the spelling that it is compared in.
    pub colours: HashMap<String, String>,
    /// Words such as "mini", which make another product of the same name.
    pub editions: WordSet,
    /// Spelt out before a title is embedded, since a model reads `blk` as noise.
    pub abbreviations: IndexMap<String, String>,
}

/// What columns are called. Two or three words may be closed up, as in `postalcode`. One of six
/// letters or more is also found at either end of a compound, and one in a script without spaces
/// anywhere.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Headers {
    /// The word for a name itself.
    pub name: WordSet,
    pub organisation: WordSet,
    /// The other side of a table's transactions, which is usually the one to deduplicate.
    pub counterparty: WordSet,
    /// The side that keeps such a table, and its parts.
    pub payer: WordSet,
    /// Someone who speaks for the record's subject.
    pub contact: WordSet,
    pub person: WordSet,
    pub given_name: WordSet,
    pub family_name: WordSet,
    pub street: WordSet,
    pub postcode: WordSet,
    /// Words for a postcode that mean something else beside other words, as `cap` does.
    pub postcode_alone: WordSet,
    /// Words that tell one of a party's addresses from another.
    pub address_role: WordSet,
    pub town: WordSet,
    pub phone: WordSet,
    pub birth_date: WordSet,
    pub date: WordSet,
    pub amount: WordSet,
    /// Those amounts that add up over an entity's records, as payments do and prices do not.
    pub additive: WordSet,
    /// Words that end the name of any code or number.
    pub code: WordSet,
    /// Registers and their numbers.
    pub official_number: WordSet,
    /// Words for a number that may be official, or may be a row's own.
    pub registration: WordSet,
    /// Words that end the name of a column that says which register a number is from.
    pub scheme: WordSet,
    /// Words that end the name of a column of a few kinds.
    pub category: WordSet,
    /// A product's or a work's.
    pub title: WordSet,
    /// Those of them that only a product has.
    pub product: WordSet,
    /// Beside those of `birth_date`.
    pub birth: WordSet,
    /// Wider than a town.
    pub wide_area: WordSet,
    /// When or how a record was stored.
    pub bookkeeping: WordSet,
    /// Someone else beside the record's subject.
    pub related_party: WordSet,
    /// A place of business, rather than the firm behind it.
    pub site: WordSet,
    /// A legal, trading or former name.
    pub other_name: WordSet,
}

impl Headers {
    /// Every list, for telling whether a word belongs in a header at all.
    #[rustfmt::skip]
    pub fn lists(&self) -> [&WordSet; 31] {
        [
            &self.name, &self.organisation, &self.counterparty, &self.payer,
            &self.contact, &self.person, &self.given_name, &self.family_name,
            &self.street, &self.postcode, &self.postcode_alone, &self.address_role,
            &self.town, &self.phone, &self.birth_date, &self.date,
            &self.amount, &self.additive, &self.code, &self.official_number,
            &self.registration, &self.scheme, &self.category, &self.title,
            &self.product, &self.birth, &self.wide_area, &self.bookkeeping,
            &self.related_party, &self.site, &self.other_name,
        ]
    }
}
