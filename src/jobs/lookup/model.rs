//! The model of a match, which is saved as `model.json` so that later queries can be answered in
//! the same way without learning again.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::io::table::write::Staging;
use crate::score::model::Correction;
use crate::{Error, Result};

const FORMAT_VERSION: u64 = 2;
const MEND: &str = "give the model.json that `onefold match` wrote";

/// The share of queries that are assumed to have an entry, before any query has been seen.
pub(super) const USUAL_SHARE: f64 = 0.7;

/// A register's config, with what was learned from the queries that were matched against it.
///
/// The only text that the model keeps from the queries is words that were found beside three or
/// more different names, and the words with which a listed wallet introduces its merchants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MatchModel {
    pub(super) format_version: u64,
    /// The share of queries that have an entry which can be found.
    pub(super) match_share: f64,
    /// Of the queries that have an entry, the share that are another name for it rather than a
    /// mention of a listed name.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(super) other_name_share: f64,
    /// The wordings of payments that pass through a wallet or a processor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) wallets: Vec<Wallet>,
    /// For each word, how often queries add the word to a name, as opposed to its being part of the
    /// name.
    pub(super) optional_words: BTreeMap<String, f32>,
    /// The words that queries add only to the names of one area, such as "usa", with that area.
    pub(super) area_words: BTreeMap<String, String>,
    /// The lengths, in characters, at which queries are cut short.
    pub(super) cut_widths: Vec<usize>,
    /// Maps a column of the queries to the register's column that holds the same thing under
    /// another name.
    pub(super) columns: IndexMap<String, String>,
    /// The learned weights of the comparisons other than the name. The list is empty if the queries
    /// had only names.
    pub(super) comparisons: Vec<ComparisonWeights>,
    /// What answers have taught, if there were any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) correction: Option<Correction>,
    pub(super) config: Config,
}

fn is_zero(share: &f64) -> bool {
    *share == 0.0
}

/// The words and marks that stand beside a merchant's name in a wallet's payments, separated by
/// spaces. Examples are "zentipay *" before the name, and "via zentipay" after it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Wallet {
    Before(String),
    After(String),
}

impl Wallet {
    pub fn wording(&self) -> &str {
        let (Self::Before(wording) | Self::After(wording)) = self;
        wording
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ComparisonWeights {
    pub name: String,
    pub levels: Vec<LevelWeights>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LevelWeights {
    pub name: String,
    /// The share of true matches that are on this level.
    pub m: f64,
    /// The share that are on this level among the wrong entries whose names are like the query's.
    pub u: f64,
}

impl LevelWeights {
    pub fn weight(&self) -> f64 {
        (self.m / self.u).log2()
    }
}

impl MatchModel {
    /// Returns the model that is used before any query has been seen.
    pub(super) fn assumed(config: Config) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            match_share: USUAL_SHARE,
            other_name_share: 0.0,
            wallets: Vec::new(),
            optional_words: BTreeMap::new(),
            area_words: BTreeMap::new(),
            cut_widths: Vec::new(),
            columns: IndexMap::new(),
            comparisons: Vec::new(),
            correction: None,
            config,
        }
    }

    /// Reads the `model.json` of a match.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let text = std::fs::read_to_string(&path).map_err(|error| Error::config(error).mend(MEND));
        text.and_then(|text| Self::from_json(&text)).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Parses the text of a match's `model.json`.
    pub fn from_json(text: &str) -> Result<Self> {
        let malformed =
            |error| Error::config(format!("not the model of a match: {error}")).mend(MEND);
        let whole: serde_json::Value = serde_json::from_str(text).map_err(malformed)?;
        match whole["format_version"].as_u64() {
            Some(version) if !is_known(version) => Err(unknown(version)),
            _ if whole.get("classes").is_some() => {
                Err(Error::config("this is the model of a dedupe or a link").mend(MEND))
            }
            _ => Self::deserialize(whole).map_err(malformed)?.checked(),
        }
    }

    /// Returns the model as the text of a `model.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a model holds only what JSON can") + "\n"
    }

    /// Writes the model to a JSON file, either whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        Staging::write_alone(path.as_ref(), |file| file.write_all(self.to_json().as_bytes()))
    }

    /// Returns the log2 odds that a query has an entry.
    pub(super) fn prior_weight(&self) -> f64 {
        crate::score::model::weight(self.match_share)
    }

    /// Returns whether some queries are taken to be other names for their entries. Only then is it
    /// worth searching widely and scoring each candidate twice.
    pub(super) fn expects_other_names(&self) -> bool {
        self.other_name_share > 0.0
    }

    /// Returns this model with no opinion on whether queries are mentions or other names.
    pub(super) fn open_to_other_names(&self) -> Self {
        Self { other_name_share: 0.5, ..self.clone() }
    }

    /// Returns whether countries' names are read in queries. A model of the first format does not
    /// read them, because it must score as it did when it was saved.
    pub(super) fn reads_countries(&self) -> bool {
        self.format_version > 1
    }

    pub(super) fn checked(self) -> Result<Self> {
        if !is_known(self.format_version) {
            return Err(unknown(self.format_version));
        }
        let levels = self.comparisons.iter().flat_map(|comparison| &comparison.levels);
        let is_sound = self.match_share > 0.0
            && self.match_share < 1.0
            && (0.0..=1.0).contains(&self.other_name_share)
            && levels.flat_map(|level| [level.m, level.u]).all(|share| share > 0.0 && share <= 1.0)
            && self.optional_words.values().all(|share| (0.0..=1.0).contains(share));
        if !is_sound {
            return Err(Error::config("a share in the model is not between 0 and 1").mend(MEND));
        }
        if self.correction.as_ref().is_some_and(|correction| !correction.is_finite()) {
            return Err(Error::config("the model's correction is out of range").mend(MEND));
        }
        self.config.check().map(|()| self)
    }
}

fn is_known(version: u64) -> bool {
    (1..=FORMAT_VERSION).contains(&version)
}

fn unknown(version: u64) -> Error {
    Error::config(format!("format_version {version} is unknown to this release"))
        .mend("upgrade onefold")
}
