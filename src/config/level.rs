//! The `levels` that a comparison lists in place of a preset. Each is a test of the cleaned values,
//! or a condition in SQL on the values as they were given.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Condition, Sql};
use crate::base::naming::first_free;

/// The name of the last level, which takes the pairs that pass no other.
const OTHER: &str = "other";

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Level {
    Test(Test),
    Sql(SqlLevel),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SqlLevel {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub sql: Sql<Condition>,
    /// Whether the condition means that the pair has nothing to compare, as in Splink.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_null_level: bool,
}

impl<'de> Deserialize<'de> for Level {
    /// Chooses the form by its key, because an untagged enum would hide what is wrong with it.
    fn deserialize<D: Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
        let keys = toml::Table::deserialize(given)?;
        let level = match (keys.contains_key("test"), keys.contains_key("sql")) {
            (true, false) => keys.try_into().map(Self::Test),
            (true, true) => return Err(D::Error::custom("a level has both `test` and `sql`")),
            (false, _) => keys.try_into().map(Self::Sql),
        };
        level.map_err(|error| match error.message() {
            "missing field `sql`" => D::Error::custom("a level has neither `test` nor `sql`"),
            message => D::Error::custom(message),
        })
    }
}

impl Level {
    pub fn test(&self) -> Option<Test> {
        if let Self::Test(test) = self { Some(*test) } else { None }
    }

    pub fn sql(&self) -> Option<&SqlLevel> {
        if let Self::Sql(level) = self { Some(level) } else { None }
    }

    pub fn is_null_level(&self) -> bool {
        self.sql().is_some_and(|level| level.is_null_level)
    }

    /// Returns whether the level is Splink's `ELSE`, which takes all the pairs that are left.
    pub fn is_else(&self) -> bool {
        self.sql().is_some_and(|level| *level.sql.tree() == Condition::ALWAYS)
    }

    /// Returns the names that a ladder's levels have in a model. A null level has none, and a last
    /// level is added unless the ladder ends with `ELSE`.
    pub fn names(ladder: &[Self]) -> Vec<String> {
        let mut names = Vec::<String>::new();
        for level in ladder.iter().filter(|level| !level.is_null_level()) {
            names.push(match level {
                Self::Test(test) => test.label(),
                Self::Sql(SqlLevel { name: Some(name), .. }) => name.clone(),
                _ if level.is_else() => OTHER.into(),
                Self::Sql(SqlLevel { sql, .. }) => {
                    first_free(&sql.label(), |name| names.iter().any(|taken| taken == name))
                }
            });
        }
        names.extend((!ladder.iter().any(Self::is_else)).then(|| OTHER.into()));
        names
    }
}

/// A test of two cleaned values. A pair stops at the first level of a ladder that it passes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "test", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Test {
    /// The values are equal.
    Exact {},
    /// The values begin with the same characters.
    Prefix {
        /// How many characters must agree.
        length: usize,
    },
    /// The values are within some edits of each other.
    Levenshtein {
        /// The most edits that pass.
        at_most: usize,
    },
    /// The values are within some edits, where a swap of two characters is one edit.
    DamerauLevenshtein {
        /// The most edits that pass.
        at_most: usize,
    },
    /// The values' Jaro-Winkler similarity, from 0 to 1, reaches a bound.
    JaroWinkler {
        /// The lowest similarity that passes.
        at_least: f64,
    },
    /// The Jaccard index of the values' sets of words reaches a bound.
    TokenOverlap {
        /// The lowest similarity that passes.
        at_least: f64,
    },
    /// The cosine of the values' character n-gram TF-IDF vectors reaches a bound.
    Cosine {
        /// The lowest similarity that passes.
        at_least: f64,
    },
    /// Two lists share enough items.
    ListIntersection {
        /// The fewest shared items that pass.
        at_least: usize,
    },
    /// Two numbers are close.
    NumberDistance {
        /// The greatest distance that passes.
        at_most: f64,
    },
    /// Two numbers are close, with their distance taken as a share of the larger.
    RelativeDistance {
        /// The greatest distance that passes.
        at_most: f64,
    },
    /// Two dates are close.
    DateDistance {
        /// The most days apart that pass.
        at_most: u32,
    },
}

impl Test {
    /// Returns the level's name in a saved model and in a comparison's `m` and `u`.
    pub(crate) fn label(self) -> String {
        match self {
            Self::Exact {} => "exact".into(),
            Self::Prefix { length } => format!("prefix_{length}"),
            Self::Levenshtein { at_most } => format!("levenshtein_{at_most}"),
            Self::DamerauLevenshtein { at_most } => format!("damerau_levenshtein_{at_most}"),
            Self::JaroWinkler { at_least } => format!("jaro_winkler_{at_least}"),
            Self::TokenOverlap { at_least } => format!("token_overlap_{at_least}"),
            Self::Cosine { at_least } => format!("cosine_{at_least}"),
            Self::ListIntersection { at_least } => format!("list_intersection_{at_least}"),
            Self::NumberDistance { at_most } => format!("number_distance_{at_most}"),
            Self::RelativeDistance { at_most } => format!("relative_distance_{at_most}"),
            Self::DateDistance { at_most } => format!("date_distance_{at_most}"),
        }
    }
}
