//! Knows which countries the register's records are in, and recognises any country in a query.
//!
//! Many countries have a "Central Veterinary Laboratory". If the register lists only Norway's, then
//! nothing in it says that "Zimbabwe" is a place at all. So countries' names come from the lexicon.

use std::ops::Range;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::Result;
use crate::base::ids::ProfileId;
use crate::base::packed::Lists;
use crate::config::lexicon::LEXICON;
use crate::config::{Config, Kind};
use crate::io::table::{ITEM_SEPARATOR, Table};
use crate::prepare::field::clean::legal_form::{self, ANY_LANGUAGE};
use crate::prepare::field::clean::vocabulary::Vocabulary;
use crate::prepare::field::clean::{area, organisation};
use crate::prepare::field::{Profiles, Query, phrase_hash};
use crate::score::compare::mention::mask_of;

/// A country is recognised only if its name has at most this many words.
const LONGEST_NAME: usize = 6;
/// The short spellings that are read wherever they stand. Any other, such as "CAN" or "IT", is far
/// more often a word or an acronym.
const UNMISTAKABLE_CODES: [&str; 4] = ["UK", "USA", "UAE", "PRC"];
/// Countries, each with the territories that have their own codes but that addresses and registers
/// also place in that country.
const TERRITORIES: [(&str, &[&str]); 7] = [
    ("cn", &["hk", "mo"]),
    ("dk", &["fo", "gl"]),
    ("fi", &["ax"]),
    ("fr", &["bl", "gf", "gp", "mf", "mq", "nc", "pf", "pm", "re", "wf", "yt"]),
    ("gb", &["gg", "gi", "im", "je"]),
    ("nl", &["aw", "bq", "cw", "sx"]),
    ("us", &["as", "gu", "mp", "pr", "vi"]),
];

#[derive(Default)]
pub(in crate::jobs::lookup) struct Countries {
    /// The register's columns that hold countries. If there are none, all else is empty.
    pub columns: Vec<String>,
    /// The codes of each profile's countries.
    of_profiles: Lists<&'static str>,
    /// For each code, the hashes of the register's spellings of that country.
    spellings: HashMap<&'static str, Vec<u64>>,
    /// The lexicon's countries and regions, by the hashes of their names.
    areas: HashMap<u64, Area>,
}

#[derive(Clone, Copy, Default)]
struct Area {
    /// The code of the country that has this name, if any has.
    country: Option<&'static str>,
    /// Whether a region has this name. "Georgia" is both a country and a region.
    is_region: bool,
}

pub(in crate::jobs::lookup) struct NamedCountry {
    pub code: &'static str,
    /// A mask with a bit set for each of the query's words that spell the country's name.
    pub words: u64,
    /// Whether the country stands where an address has one, and so says where the query is.
    pub is_address: bool,
}

impl NamedCountry {
    /// Returns whether a place in this country may be listed under the country with `code`.
    pub fn is_in(&self, code: &str) -> bool {
        let holds = |country: &str, territory: &str| {
            TERRITORIES
                .iter()
                .any(|(listed, parts)| *listed == country && parts.contains(&territory))
        };
        self.code == code || holds(self.code, code) || holds(code, self.code)
    }
}

impl Countries {
    /// Reads the countries in those of the `areas` columns that hold them.
    pub fn new(
        records: &Table,
        profiles: &Profiles,
        areas: &[String],
        config: &Config,
        vocabulary: &Vocabulary,
    ) -> Result<Self> {
        let mut columns = areas.to_vec();
        columns.retain(|column| config.kind_of(column) == Kind::Country);
        if columns.is_empty() {
            return Ok(Self::default());
        }
        let hash_of = |raw: &str| {
            organisation::parse(raw, vocabulary).names.first().map(|name| phrase_hash(name))
        };
        let texts =
            columns.iter().map(|column| records.texts(column)).collect::<Result<Vec<_>>>()?;
        let mut codes = HashMap::<&str, Option<&'static str>>::default();
        let of_profiles = Lists::from_iter(profiles.records.iter().map(|rows| {
            let cells = texts.iter().filter_map(|column| column.get(rows[0].index()));
            let written = cells.flat_map(|cell| cell.split(ITEM_SEPARATOR));
            written
                .filter_map(|raw| *codes.entry(raw).or_insert_with(|| area::country(raw)))
                .collect::<SmallVec<[_; 2]>>()
        }));
        let mut spellings = HashMap::<_, Vec<_>>::default();
        for (code, hash) in codes.into_iter().filter_map(|(raw, code)| code.zip(hash_of(raw))) {
            spellings.entry(code).or_default().push(hash);
        }

        let mut areas = HashMap::<u64, Area>::default();
        for (code, names) in &LEXICON.addresses.countries {
            let is_read =
                |name: &&String| !is_code(name) || UNMISTAKABLE_CODES.contains(&&name[..]);
            for hash in names.iter().filter(is_read).filter_map(|name| hash_of(name)) {
                areas.entry(hash).or_default().country = Some(code);
            }
        }
        for hash in LEXICON.addresses.regions.values().flatten().filter_map(|name| hash_of(name)) {
            areas.entry(hash).or_default().is_region = true;
        }
        Ok(Self { columns, of_profiles, spellings, areas })
    }

    pub fn of_profile(&self, profile: ProfileId) -> &[&'static str] {
        if self.columns.is_empty() { &[] } else { &self.of_profiles[profile] }
    }

    pub fn spellings_in_register(&self, code: &str) -> &[u64] {
        self.spellings.get(code).map_or(&[], Vec::as_slice)
    }

    /// Returns the countries that a query names. `raw` is the query as it was written.
    ///
    /// A country is the query's address if it ends the query or has a clause to itself. It is not
    /// if a region follows, because then it is a town, as in "Lebanon, New Hampshire".
    pub fn named_in(&self, raw: &str, query: &Query) -> Vec<NamedCountry> {
        if self.columns.is_empty() {
            return Vec::new();
        }
        let phrases = query.phrases(LONGEST_NAME);
        let found = phrases.filter_map(|(words, hash)| Some((words, *self.areas.get(&hash)?)));
        let found = Vec::from_iter(found);
        // "New Jersey" does not name Jersey, and "Papua New Guinea" does not name Guinea.
        let is_part = |words: &Range<usize>| {
            let contains =
                |other: &Range<usize>| other.start <= words.start && words.end <= other.end;
            found.iter().any(|(other, _)| other != words && contains(other))
        };
        let code = closing_code(raw);
        let ends_in_region = code.is_some_and(is_region_code);
        let has_region_from = |position: usize| {
            ends_in_region
                || found.iter().any(|(words, area)| area.is_region && words.end > position)
        };
        let end = query.words.iter().rposition(|word| !word.has_digit).map_or(0, |last| last + 1);
        let named =
            found.iter().filter(|(words, _)| !is_part(words)).filter_map(|(words, area)| {
                let is_set_off = words.end == end || query.clause_around(words.clone()) == *words;
                let is_address = is_set_off && !has_region_from(words.start);
                Some(NamedCountry {
                    code: area.country?,
                    words: mask_of(words.clone()),
                    is_address,
                })
            });
        let mut named = Vec::from_iter(named);

        if let Some((written, code)) = code.and_then(|code| Some((code, area::country(code)?))) {
            let lower = written.to_ascii_lowercase();
            let is_form = legal_form::at_end(&[&lower], 0, ANY_LANGUAGE).is_some();
            let last = end.saturating_sub(1)..end;
            let words = if query.phrase(last.clone()) == lower { mask_of(last) } else { 0 };
            named.push(NamedCountry { code, words, is_address: !ends_in_region && !is_form });
        }
        named
    }
}

/// Returns whether a text is two or three capital letters.
fn is_code(text: &str) -> bool {
    (2..=3).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase())
}

fn is_region_code(code: &str) -> bool {
    LEXICON.addresses.regions.contains_key(&code.to_ascii_lowercase())
}

/// Returns the code that follows a text's last comma, alone or with a postcode: "NH" in "Lebanon,
/// NH 03756".
fn closing_code(raw: &str) -> Option<&str> {
    let (_, last) = raw.rsplit_once(',')?;
    Some(last.trim_matches(|c: char| !c.is_alphabetic())).filter(|letters| is_code(letters))
}
