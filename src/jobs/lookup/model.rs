//! Takes what was learned from a file of queries, and gives a model that can be saved and read
//! again.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::io::table::write::Staging;
use crate::{Error, Result};

const FORMAT_VERSION: u64 = 1;
const MEND: &str = "give the model.json that `onefold match` wrote";

/// Before any query is seen, this share is taken to have an entry.
pub(super) const USUAL_SHARE: f64 = 0.7;

/// A register's config, with what was learned from the queries that were matched against it.
///
/// Of their text it holds only words that were found beside three or more different names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MatchModel {
    pub(super) format_version: u64,
    /// The share of queries that have an entry which can be found.
    pub(super) match_share: f64,
    /// For a word, how often queries add it to a name rather than have it in one.
    pub(super) optional_words: BTreeMap<String, f32>,
    /// The words that queries add only to the names of one area, such as "usa", with that area.
    pub(super) area_words: BTreeMap<String, String>,
    /// The lengths, in characters, at which queries are cut short.
    pub(super) cut_widths: Vec<usize>,
    /// The queries' columns, and the register's that hold the same under another name.
    pub(super) columns: IndexMap<String, String>,
    /// Those beside the name that any query had values for.
    pub(super) comparisons: Vec<ComparisonWeights>,
    pub(super) config: Config,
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
    pub m: f64,
    /// Among the other entries whose names are like the query's.
    pub u: f64,
}

impl LevelWeights {
    pub fn weight(&self) -> f64 {
        (self.m / self.u).log2()
    }
}

impl MatchModel {
    /// One that has seen no query.
    pub(super) fn assumed(config: Config) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            match_share: USUAL_SHARE,
            optional_words: BTreeMap::new(),
            area_words: BTreeMap::new(),
            cut_widths: Vec::new(),
            columns: IndexMap::new(),
            comparisons: Vec::new(),
            config,
        }
    }

    /// Reads the `model.json` of a match.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let text = std::fs::read_to_string(&path).map_err(|error| Error::config(error).mend(MEND));
        text.and_then(|text| Self::from_json(&text)).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Parses its text.
    pub fn from_json(text: &str) -> Result<Self> {
        let malformed =
            |error| Error::config(format!("not the model of a match: {error}")).mend(MEND);
        let whole: serde_json::Value = serde_json::from_str(text).map_err(malformed)?;
        match whole["format_version"].as_u64() {
            Some(version) if version != FORMAT_VERSION => {
                let error =
                    Error::config(format!("format_version {version} is unknown to this release"));
                Err(error.mend("upgrade onefold"))
            }
            _ if whole.get("classes").is_some() => {
                Err(Error::config("this is the model of a dedupe or a link").mend(MEND))
            }
            _ => Self::deserialize(whole).map_err(malformed)?.checked(),
        }
    }

    /// The text of a `model.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a model holds only what JSON can") + "\n"
    }

    /// Writes that text to a file, whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        Staging::write_alone(path.as_ref(), |file| file.write_all(self.to_json().as_bytes()))
    }

    /// The log2 odds that a query has an entry.
    pub(super) fn prior_weight(&self) -> f64 {
        crate::score::model::weight(self.match_share)
    }

    pub(super) fn checked(self) -> Result<Self> {
        let levels = self.comparisons.iter().flat_map(|own| &own.levels);
        let is_sound = self.match_share > 0.0
            && self.match_share < 1.0
            && levels.flat_map(|own| [own.m, own.u]).all(|share| share > 0.0 && share <= 1.0)
            && self.optional_words.values().all(|share| (0.0..=1.0).contains(share));
        if !is_sound {
            return Err(Error::config("a share in the model is not between 0 and 1").mend(MEND));
        }
        self.config.check().map(|()| self)
    }
}
