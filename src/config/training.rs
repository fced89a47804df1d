//! The `[model]` section, which steers training.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::NameModelChoice;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Training {
    /// What makes two organisations' records the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<EntityLevel>,
    /// The name model that scores organisations' names. A run that trains sets this to the latest
    /// if it is unset. It stays unset only in a saved model that was trained without one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name_model: Option<NameModelChoice>,
    /// The kinds of non-match to learn beside unrelated pairs. If this is unset, `Config::classes`
    /// chooses them.
    pub classes: Option<Vec<Class>>,
    /// The probability that two random records match, if the user fixes it and does not leave it to
    /// training.
    pub prior: Option<f64>,
    /// A column whose equal values mark records known to match.
    pub label_column: Option<String>,
    /// A file of pairs known to match or not.
    pub labels: Option<PathBuf>,
    pub seed: u64,
    /// How many random pairs are drawn to estimate u, each level's share of the non-matches.
    pub sample_pairs: usize,
    pub max_iterations: usize,
    /// Whether EM's estimates are kept even where a looser level weighs more than a closer one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unordered_levels: bool,
    /// Which pairs an imported model is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link_type: Option<LinkType>,
}

/// What "the same" means for organisations.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EntityLevel {
    /// One place of business. A chain's branches stay apart.
    Site,
    /// One legal body, with all its offices. Sister companies stay apart.
    #[serde(alias = "organization")]
    Organisation,
    /// A parent with its subsidiaries and regional arms.
    Group,
}

impl EntityLevel {
    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Site => "site: an organisation's branches stay apart",
            Self::Organisation => {
                "organisation: its offices are joined, and sister companies stay apart"
            }
            Self::Group => "group: a parent is joined with its subsidiaries",
        }
    }
}

/// Which pairs a Splink model compares: those within one input, those across inputs, or both.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LinkType {
    DedupeOnly,
    LinkOnly,
    LinkAndDedupe,
}

impl LinkType {
    /// Returns an error if the job would compare other pairs than the model was trained on, since
    /// the model's prior would then be wrong.
    pub fn check(self, is_link: bool) -> Result<()> {
        let (name, command) = match self {
            Self::LinkOnly => ("link_only", "`onefold link` with two inputs"),
            Self::DedupeOnly => ("dedupe_only", "`onefold dedupe`"),
            Self::LinkAndDedupe => ("link_and_dedupe", "`onefold dedupe` with all the inputs"),
        };
        if is_link == (self == Self::LinkOnly) {
            return Ok(());
        }
        let error = Error::config(format!(
            "the model's `link_type` is {name}, and this job compares other pairs"
        ));
        Err(error.mend(format!("use {command}, or change `link_type` in the model")))
    }
}

impl Default for Training {
    fn default() -> Self {
        Self {
            level: None,
            name_model: None,
            classes: None,
            prior: None,
            label_column: None,
            labels: None,
            seed: 1,
            sample_pairs: 100_000,
            max_iterations: 500,
            unordered_levels: false,
            link_type: None,
        }
    }
}

/// A kind of non-match that agrees on more than chance would have it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Class {
    /// Related organisations with related names, often at the same place.
    Sister,
    /// Unrelated parties at different places whose names happen to be similar.
    LookAlike,
    /// Parties at the same place with unrelated names.
    Neighbour,
}

impl Class {
    pub const ALL: [Self; 3] = [Self::Sister, Self::LookAlike, Self::Neighbour];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sister => "sister",
            Self::LookAlike => "look_alike",
            Self::Neighbour => "neighbour",
        }
    }
}
