//! Name models, which the `model.name_model` key chooses. A name model is a set of trees that score
//! a pair of organisations' names, with the priors that were learned beside them. It holds no
//! record's text.
//!
//! A saved model refers to a shipped name model by its number, so a name model that has been
//! released must never be changed or removed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Preset;
use super::check_comparison::MOST_LEVELS;

const FORMAT_VERSION: u32 = 2;

/// The name models that are built in. Name model 1 is the first item.
static SHIPPED: [LazyLock<Arc<NameModel>>; 2] = [
    LazyLock::new(|| shipped(include_str!("name_models/1.json"))),
    LazyLock::new(|| shipped(include_str!("name_models/2.json"))),
];

fn shipped(text: &str) -> Arc<NameModel> {
    Arc::new(serde_json::from_str(text).expect("a test reads it too"))
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NameModel {
    format_version: u32,
    /// The trees that score two records' names.
    pub trees: Vec<Tree>,
    /// The trees that score a register's name in a query. If there are none, the first shipped
    /// model's are used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    mention_trees: Vec<Tree>,
    /// The trees that score a whole query as another name for a register's entry. If there are
    /// none, queries are scored only as mentions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) other_name_trees: Vec<Tree>,
    /// The scores that divide respelt names (those that differ only in spelling or abbreviation)
    /// into levels, from the highest score down.
    pub respelt_cutoffs: Vec<f32>,
    /// The scores that divide all other scored names into levels, from the highest score down.
    pub alike_cutoffs: Vec<f32>,
    /// The priors for runs in which an entity is an organisation or a group.
    pub(super) organisation: LearnedPriors,
    /// The priors for runs in which an entity is a site.
    pub(super) site: LearnedPriors,
    /// The priors for runs that compare no address or contact.
    pub(super) names_alone: LearnedPriors,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LearnedPriors {
    /// For each match, training assumes this many pairs of sisters and this many of look-alikes, on
    /// top of those that it finds.
    pub least_per_match: [f64; 2],
    /// How many pairs of sisters and of look-alikes training assumes in any file, however small.
    /// Without them, a short list would take every likeness for a match.
    pub least_pairs: [f64; 2],
    pub presets: IndexMap<Preset, LearnedPrior>,
}

/// A full binary decision tree. From node `n`, a pair goes to node `2n + 1` if its feature is at
/// most the node's threshold, and otherwise to node `2n + 2`.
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

/// What training assumes of one preset's levels. Each array has one item for each class of pair:
/// matches, sisters, look-alikes and neighbours.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LearnedPrior {
    /// For each class, the share of its pairs that are on each level.
    pub shares: [Vec<f64>; 4],
    /// How hard EM is pulled back to each class's shares, from 0 to 1.
    pub pulls: [f64; 4],
    /// Separate pulls for the share of the first level, if it has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_level_pulls: Option<[f64; 4]>,
    /// For each level after the first, how much its matches count when the first level's share is
    /// estimated.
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
    /// Returns whether the model knows the classes of words. Such a model has more rules, the level
    /// `related_body`, and a stricter idea of one site's address.
    pub(crate) fn reads_words(&self) -> bool {
        self.format_version >= 2
    }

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
        // Each of the two lists of cutoffs makes one more band than it has cutoffs. The other
        // levels are `equal`, `numbers_conflict`, `nothing` and perhaps `related_body`.
        let bands = self.respelt_cutoffs.len() + self.alike_cutoffs.len() + 2;
        let levels = bands + 3 + usize::from(self.reads_words());
        let is_sound = |LearnedPriors { least_per_match, least_pairs, presets }: &LearnedPriors| {
            least_per_match.iter().chain(least_pairs).all(|&least| least >= 0.0)
                && presets.values().all(LearnedPrior::is_sound)
                && presets
                    .get(&Preset::OrganisationName)
                    .is_some_and(|prior| prior.shares[0].len() == levels)
        };
        if !(1..=FORMAT_VERSION).contains(&self.format_version) {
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

/// The name model that a config chose: a shipped one, or one that the user trained. The user's is
/// written out whole, so that a saved model needs no other file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Spelt", into = "Spelt")]
pub(crate) enum NameModelChoice {
    Shipped(usize),
    Custom(Arc<NameModel>),
}

/// The ways in which a config or a saved model can write a [`NameModelChoice`].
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
            Self::Custom(model) => model,
        }
    }
}

impl TryFrom<Spelt> for NameModelChoice {
    type Error = String;

    fn try_from(spelt: Spelt) -> Result<Self, String> {
        let model = match spelt {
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
        model.checked().map(|model| Self::Custom(Arc::new(model)))
    }
}

impl From<NameModelChoice> for Spelt {
    fn from(choice: NameModelChoice) -> Self {
        match choice {
            NameModelChoice::Shipped(number) => Self::Number(number),
            NameModelChoice::Custom(model) => Self::Whole(Box::new(Arc::unwrap_or_clone(model))),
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
