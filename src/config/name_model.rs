//! The `name_model` key: trees that score a pair of organisations' names, and the priors that were
//! learned with them. They hold no record's text.
//!
//! A saved model names its name model by number, so a released one never changes and never goes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Preset;
use super::check::MOST_LEVELS;

const FORMAT_VERSION: u32 = 1;

/// By their numbers, from 1.
static SHIPPED: [LazyLock<Arc<NameModel>>; 1] = [LazyLock::new(|| {
    serde_json::from_str(include_str!("name_models/1.json"))
        .map(Arc::new)
        .expect("a test reads it too")
})];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NameModel {
    format_version: u32,
    pub trees: Vec<Tree>,
    /// Those that score a register's name in a query. Without any, the first shipped model's apply.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    mention_trees: Vec<Tree>,
    /// The scores that part the levels of respelt names, from the highest.
    pub respelt_cutoffs: Vec<f32>,
    /// The same for all others.
    pub alike_cutoffs: Vec<f32>,
    pub(super) organisation: LearnedPriors,
    /// Where an entity is a site.
    pub(super) site: LearnedPriors,
    /// Where there is no address or contact to compare.
    pub(super) names_alone: LearnedPriors,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LearnedPriors {
    /// How many pairs of sisters, and of look-alikes, are assumed for each match beside those that
    /// are found.
    pub least_per_match: [f64; 2],
    /// And how many in any file. These keep a short list from taking every likeness for a match.
    pub least_pairs: [f64; 2],
    pub presets: IndexMap<Preset, LearnedPrior>,
}

/// A full binary tree. Node `n` leads to `2n + 1` if its feature is at most its threshold, and else
/// to `2n + 2`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tree {
    pub features: [u8; Self::SPLITS],
    pub thresholds: [f32; Self::SPLITS],
    pub leaves: [f32; Self::SPLITS + 1],
}

impl Tree {
    pub const DEPTH: usize = 4;
    pub const SPLITS: usize = (1 << Self::DEPTH) - 1;
}

/// Each list is for a match, a sister, a look-alike and a neighbour.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LearnedPrior {
    pub shares: [Vec<f64>; 4],
    pub pulls: [f64; 4],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_level_pulls: Option<[f64; 4]>,
    /// For the matches alone, and for each level but the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub later_level_weights: Vec<f64>,
}

impl LearnedPrior {
    fn is_sound(&self) -> bool {
        let mut shares = self.shares.iter().flatten().chain(&self.later_level_weights);
        let mut pulls = self.pulls.iter().chain(self.first_level_pulls.iter().flatten());
        self.shares.iter().all(|shares| shares.len() == self.shares[0].len())
            && shares.all(|&share| share > 0.0 && share <= 1.0)
            && pulls.all(|pull| (0.0..=1.0).contains(pull))
    }
}

impl NameModel {
    /// Returns the trees that score a register's name in a query. They are the first shipped
    /// model's if `model` is `None` or has no such trees.
    pub(super) fn mention_trees_of(model: Option<&Self>) -> &[Tree] {
        let model = model.filter(|model| !model.mention_trees.is_empty());
        &model.unwrap_or_else(|| &SHIPPED[0]).mention_trees
    }

    fn read(path: &Path) -> Result<Self, String> {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string());
        text.and_then(|text| serde_json::from_str(&text).map_err(|error| error.to_string()))
            .map_err(|error| format!("the name model {} cannot be read: {error}", path.display()))
    }

    fn checked(self) -> Result<Self, String> {
        // The bands, and `equal`, `numbers_conflict` and `nothing`.
        let levels = self.respelt_cutoffs.len() + self.alike_cutoffs.len() + 5;
        let is_sound = |LearnedPriors { least_per_match, least_pairs, presets }: &LearnedPriors| {
            least_per_match.iter().chain(least_pairs).all(|&least| least >= 0.0)
                && presets.values().all(LearnedPrior::is_sound)
                && presets
                    .get(&Preset::OrganisationName)
                    .is_some_and(|own| own.shares[0].len() == levels)
        };
        if self.format_version != FORMAT_VERSION {
            Err("the name model's format_version is unknown to this release; upgrade onefold"
                .into())
        } else if levels < MOST_LEVELS
            && [&self.organisation, &self.site, &self.names_alone].into_iter().all(is_sound)
        {
            Ok(self)
        } else {
            Err("the name model's priors do not fit its levels; train it again".into())
        }
    }
}

/// One's own is written out whole, so that a saved model needs no other file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Spelt", into = "Spelt")]
pub(crate) enum NameModelChoice {
    Shipped(usize),
    Own(Arc<NameModel>),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "the number of a shipped name model, or the path of one's own")]
enum Spelt {
    Number(usize),
    Path(PathBuf),
    Whole(Box<NameModel>),
}

impl NameModelChoice {
    pub const LATEST: Self = Self::Shipped(SHIPPED.len());

    pub fn model(&self) -> &Arc<NameModel> {
        match self {
            Self::Shipped(number) => &SHIPPED[number - 1],
            Self::Own(model) => model,
        }
    }
}

impl TryFrom<Spelt> for NameModelChoice {
    type Error = String;

    fn try_from(spelt: Spelt) -> Result<Self, String> {
        let own = match spelt {
            Spelt::Number(number) if (1..=SHIPPED.len()).contains(&number) => {
                return Ok(Self::Shipped(number));
            }
            Spelt::Number(number) => {
                return Err(format!(
                    "this release has no name model {number}; its latest is {}",
                    SHIPPED.len()
                ));
            }
            Spelt::Path(path) => NameModel::read(&path)?,
            Spelt::Whole(model) => *model,
        };
        own.checked().map(|own| Self::Own(Arc::new(own)))
    }
}

impl From<NameModelChoice> for Spelt {
    fn from(choice: NameModelChoice) -> Self {
        match choice {
            NameModelChoice::Shipped(number) => Self::Number(number),
            NameModelChoice::Own(model) => Self::Whole(Box::new(Arc::unwrap_or_clone(model))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shipped_model_is_sound() {
        for model in &SHIPPED {
            assert!(NameModel::clone(model).checked().is_ok());
        }
    }
}
