//! The sections and keys that a language's file may hold. Every one of them is optional.
//!
//! Unless a key says otherwise, words are written as the cleaner `fold` leaves them: in lower case,
//! without accents or punctuation, and with Greek and Cyrillic in Latin letters.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use serde::Deserialize;

pub(crate) type WordSet = HashSet<String>;

/// The words of one language, or of all languages united.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Lexicon {
    /// Legal forms, grouped into families that mean the same, as "Ltd" and "Limited" do. Two names
    /// conflict when both have forms and they share no family. Forms of the family `none` are
    /// removed from names but never compared. Most facts are from GLEIF's ISO 20275 list of entity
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

/// The spellings of one family of legal forms, listed by where in a name they may stand. Case,
/// accents, dots and spaces do not matter.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LegalForm {
    /// Spellings that count only at the end of a name.
    pub end: Vec<String>,
    /// Spellings that count at the start or at the end of a name.
    pub edge: Vec<String>,
    /// Spellings that count at the end of a name or in its middle, as "Ltd" does in "Acme Ltd, 12
    /// High Street". A spelling of up to four letters counts at the start too.
    pub any: Vec<String>,
}

/// Words that occur in organisations' names.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Organisations {
    /// Words such as "the", which are dropped from names if the data is in this language.
    pub stop_words: WordSet,
    /// Words such as "services", which suggest that a column holds organisations' names.
    pub common_words: WordSet,
    /// Words such as "school", which suggest that a column names places of business rather than the
    /// firms behind them.
    pub site_words: WordSet,
    /// Words such as "holdings", which a parent company adds to the name that its subsidiaries
    /// share.
    pub parent_words: WordSet,
    /// Words that people type in place of a real name, such as "various". A phrase of two words is
    /// written without its space, as in `onetime`.
    pub stand_ins: WordSet,
    /// Words such as "supplier", which may accompany a word from `stand_ins` without making the
    /// text a real name.
    pub stand_in_fillers: WordSet,
    /// Phrases that introduce another name, even at the start of the text: "trustee for".
    pub aliases_anywhere: Vec<String>,
    /// Phrases that introduce another name only if a name comes before them: "trading as".
    pub aliases_after_name: Vec<String>,
    /// Phrases that introduce another name only with words on both sides of them: "aka".
    pub aliases_between_names: Vec<String>,
    /// Words that introduce a former name only straight after a legal form: "ex".
    pub aliases_after_form: WordSet,
    /// Marks such as "c/o", which come before the name of an agent or addressee. They keep their
    /// punctuation.
    pub addressee_marks: Vec<String>,
    /// Phrases such as "chez" and "care of", which come before an addressee but occur in names too.
    /// They count only after a whole name, so "Restaurant Chez Paul" keeps its words.
    pub addressee_phrases: Vec<String>,
    /// A clerk's notes that are never part of a name, such as "do not use". They count at either
    /// end of the text, with or without punctuation.
    pub notes: Vec<String>,
    /// Words such as "inactive" and "old", which are a clerk's note only if punctuation or a legal
    /// form sets them off from the name.
    pub status_words: WordSet,
    /// Words such as "use" and "account", which may accompany a word from `status_words` in a note.
    pub note_fillers: WordSet,
    /// Words such as "order" and "ref", which come before the number of a transaction.
    pub reference_words: WordSet,
    /// Words such as "no", which stand for the word "number".
    pub number_words: WordSet,
    /// Words such as "store", which come before the number of one of a chain's outlets.
    pub outlet_words: WordSet,
    /// Words such as "primary", which say what kind of school or hall a place is, but not which.
    pub kind_words: WordSet,
    /// Words such as "fee", which show that a line with a payment processor's name is a payment to
    /// the processor itself.
    pub fee_words: WordSet,
    /// Words such as "fund" and "block", which come before the letter or number of a series.
    pub series_words: WordSet,
    /// Words such as "established" and "since", which come before the year of founding.
    pub founding_words: WordSet,
    /// Words such as "friends", by which a body that is attached to another adds to that one's
    /// name. A phrase of two words is written without its space, as in `pensionscheme`.
    pub related_bodies: WordSet,
    /// Words that end a suffix which names a branch, as in "Orr (Hull Branch)". A phrase of two
    /// words is written without its space, as in `headoffice`.
    pub branch_endings: WordSet,
    /// Words that begin a suffix which names a branch, as in "Orr, Niederlassung Köln".
    pub branch_beginnings: WordSet,
    /// Words such as "residents", for bodies that are named after a building. An address in such a
    /// name is part of the name.
    pub named_by_address: WordSet,
    /// The words for each direction, keyed by its English name, such as `north`.
    pub directions: IndexMap<String, Vec<String>>,
    /// Legal forms that are long enough to be recognised despite one typo, as in "Limtied".
    pub often_mistyped_forms: Vec<String>,
    /// Legal forms that are shortened to a character in brackets, such as `(株)`, each with its full
    /// spelling. Both are written without folding.
    pub form_marks: IndexMap<String, String>,
}

/// Words that occur in people's names.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct People {
    /// Titles such as "dr", which are dropped from the start of a name.
    pub titles: WordSet,
    /// Common given names. The list need only be long enough to recognise a column of them.
    pub given_names: WordSet,
}

/// Words that occur in street addresses.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Addresses {
    /// The short form of each word, such as `rd` for `road`. An empty short form drops the word.
    pub abbreviations: HashMap<String, String>,
    /// Endings that are split off a street's name, each with its short form. With them,
    /// "Invalidenstrasse" becomes "invaliden str".
    pub joined_endings: IndexMap<String, String>,
    /// Words for kinds of street, in their short forms, such as `rd`.
    pub street_words: WordSet,
    /// Words for kinds of street that are joined to the street's name, as in "Hofweg".
    pub street_endings: Vec<String>,
    /// Words such as "box" and "suite". A number that follows such a word is not a postcode.
    pub before_numbers: WordSet,
    /// Words for a building or a part of one, in their short forms, such as `fl` for "floor".
    pub premises_words: WordSet,
    /// The names of each country, keyed by its ISO 3166 code. They are written without folding.
    pub countries: IndexMap<String, Vec<String>>,
    /// The names of states and provinces, keyed by the code that addresses have for them. They are
    /// written without folding.
    pub regions: IndexMap<String, Vec<String>>,
}

/// Words that occur in email addresses and websites.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Email {
    /// Providers where anyone can have a mailbox, each by the first label of its domain: `gmail`.
    pub free_providers: WordSet,
    /// Websites where anyone can have a page, each by the first label of its domain: `facebook`.
    pub shared_sites: WordSet,
    /// Pages that most websites have, such as `about`, which do not say whose the site is.
    pub generic_pages: WordSet,
    /// Mailboxes that most organisations have, such as `info`.
    pub generic_mailboxes: WordSet,
    /// Mailboxes such as `noemail`, which people type when they have no address. The general
    /// placeholders in [`Values`] count as well.
    pub placeholder_mailboxes: WordSet,
}

/// Words that may occur in a column of any kind.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Values {
    /// What people type for "unknown", written without spaces, as in `notavailable`.
    pub placeholders: Vec<String>,
    /// Spreadsheet errors that lack the usual `!`, `?` or `/`, written as they appear after the
    /// `#`. An example is `NV`, for the German `#NV`.
    pub spreadsheet_errors: Vec<String>,
    /// The word before the colon in LibreOffice's errors, such as `Err` for `Err:502`.
    pub numbered_errors: Vec<String>,
    /// The labels of a row of totals, written without spaces, as in `grandtotal`.
    pub totals: WordSet,
    /// Numbers below 200 that are spelt out as words, each with its value.
    pub numerals: HashMap<String, u8>,
    /// The letters that follow the digits of an ordinal, such as `nd` in "2nd".
    pub ordinal_endings: WordSet,
    /// The start of each month's name, in lower case with its accents, and the month's number.
    pub months: IndexMap<String, u32>,
}

/// Words that occur in products' titles. These words keep their accents.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Products {
    /// For each spelling of a unit, the unit to convert it to and the factor: `kg` is 1000 `g`.
    pub units: HashMap<String, (String, f64)>,
    /// For each spelling of a colour, its standard spelling: `blk` is `black`.
    pub colours: HashMap<String, String>,
    /// Words such as "mini", which make another product of the same name.
    pub editions: WordSet,
    /// Abbreviations that are spelt out before a title is embedded, because a language model reads
    /// `blk` as noise.
    pub abbreviations: IndexMap<String, String>,
}

/// Words that occur in the headers of columns, listed by what they suggest.
///
/// A phrase of two or three words is written without spaces, as in `postalcode`. A word of six
/// letters or more is also found at either end of a compound word. A word in a script without
/// spaces, such as Chinese, is found anywhere in a header.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Headers {
    /// The words for "name" itself.
    pub name: WordSet,
    pub organisation: WordSet,
    /// Words such as "supplier", for the other side of a table's transactions. That side is usually
    /// the one to deduplicate.
    pub counterparty: WordSet,
    /// Words such as "buyer" and "department", for the side that keeps a table of transactions.
    pub payer: WordSet,
    /// Words such as "manager", for a person who speaks for the organisation in the record.
    pub contact: WordSet,
    pub person: WordSet,
    pub given_name: WordSet,
    pub family_name: WordSet,
    pub street: WordSet,
    pub postcode: WordSet,
    /// Words that mean a postcode only in a header about an address. The Italian `cap` is a
    /// postcode, but `market cap` is not.
    pub postcode_alone: WordSet,
    /// Words such as "billing", which tell one of an organisation's addresses from another.
    pub address_role: WordSet,
    pub town: WordSet,
    pub phone: WordSet,
    pub birth_date: WordSet,
    pub date: WordSet,
    pub amount: WordSet,
    /// The words for amounts that add up over an entity's records, as payments do and prices do
    /// not.
    pub additive: WordSet,
    /// Words such as "id" and "no", which end the header of any code or number.
    pub code: WordSet,
    /// Words for official registers and their numbers, such as "vat".
    pub official_number: WordSet,
    /// Words such as "registration", for a number that may be official or may only be the row's
    /// key.
    pub registration: WordSet,
    /// Words such as "scheme", which end the header of a column that says which register a number
    /// is from.
    pub scheme: WordSet,
    /// Words such as "court", for the office or the state whose register a number is from.
    pub court: WordSet,
    /// Words such as "invoice" and "batch", whose numbers and dates say nothing about a party.
    pub transaction: WordSet,
    /// Words such as "type" and "status", which end the header of a column of categories.
    pub category: WordSet,
    /// Words for the title of a product or of a work.
    pub title: WordSet,
    /// Words that show a title to be a product's, such as "sku".
    pub product: WordSet,
    /// Words such as "born", which show that a date is a date of birth. They add to `birth_date`.
    pub birth: WordSet,
    /// Words for an area that is wider than a town, such as "county".
    pub wide_area: WordSet,
    /// Words such as "updated", for a column that says when or how a record was stored.
    pub bookkeeping: WordSet,
    /// Words such as "parent" and "auditor", for someone other than whom the record is about.
    pub related_party: WordSet,
    /// Words such as "branch", for a place of business rather than the firm behind it.
    pub site: WordSet,
    /// Words for a legal, trading or former name, such as "alias".
    pub other_name: WordSet,
}

impl Headers {
    /// Returns every list of header words, for telling whether a word belongs in a header at all.
    #[rustfmt::skip]
    pub fn lists(&self) -> [&WordSet; 33] {
        [
            &self.name, &self.organisation, &self.counterparty, &self.payer,
            &self.contact, &self.person, &self.given_name, &self.family_name,
            &self.street, &self.postcode, &self.postcode_alone, &self.address_role,
            &self.town, &self.phone, &self.birth_date, &self.date,
            &self.amount, &self.additive, &self.code, &self.official_number,
            &self.registration, &self.scheme, &self.category, &self.title,
            &self.product, &self.birth, &self.wide_area, &self.bookkeeping,
            &self.related_party, &self.site, &self.other_name, &self.court,
            &self.transaction,
        ]
    }
}
