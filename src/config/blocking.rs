//! The `[[blocking]]` sections. Each is a rule that proposes pairs of records to compare, so that a
//! run need not compare every pair.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::sql::Tree;
use super::{Derived, Sql, Step};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "snake_case")]
pub(crate) enum Rule {
    Canopies(CanopyRule),
    Neighbours(NeighbourRule),
    Key(KeyRule),
    Semantic(SemanticRule),
}

impl Rule {
    pub fn columns(&self) -> Vec<&str> {
        match self {
            Self::Canopies(rule) => vec![&rule.column],
            Self::Neighbours(rule) => vec![&rule.column],
            Self::Key(rule) => {
                let listed = rule.columns.iter().flat_map(|part| match part {
                    KeyPart::Derived(value) => value.columns(),
                    _ => vec![part.column()],
                });
                listed.chain(rule.sql.iter().flat_map(|sql| sql.tree().columns())).collect()
            }
            Self::Semantic(_) => Vec::new(),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Canopies(rule) => write!(f, "canopies on {}", rule.column),
            Self::Neighbours(rule) => write!(f, "neighbours on {}", rule.column),
            Self::Semantic(_) => f.write_str("neighbours by meaning"),
            Self::Key(rule) => {
                let parts = rule.columns.iter().map(|part| match part {
                    KeyPart::Whole(column) => column.clone(),
                    KeyPart::Prefix { column, prefix } => format!("{column}[:{prefix}]"),
                    KeyPart::Derived(Derived { column, steps }) => match steps[..] {
                        [] => column.clone(),
                        [Step::Constant] => "nothing".into(),
                        [Step::Substring { start: 1, length }] => format!("{column}[:{length}]"),
                        _ => format!("a form of {column}"),
                    },
                });
                let parts = parts.chain(rule.sql.iter().map(Sql::label));
                write!(f, "key on {}", parts.collect::<Vec<_>>().join(" + "))
            }
        }
    }
}

/// Pairs the records whose values are in one canopy. A canopy is a cluster that DBSCAN finds by the
/// cosine distances of the values' word TF-IDF vectors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CanopyRule {
    pub column: String,
    pub eps: f64,
    pub min_samples: usize,
    /// If this is set, the vectors use only this many of the commonest words.
    pub max_features: Option<usize>,
    /// A canopy with more distinct values than this is split, by clustering it again at a tighter
    /// radius.
    pub max_values: usize,
    pub max_size: usize,
}

impl Default for CanopyRule {
    fn default() -> Self {
        Self {
            column: String::new(),
            eps: 0.3,
            min_samples: 2,
            max_features: None,
            max_values: 30,
            max_size: 100,
        }
    }
}

/// Pairs each value with its nearest values, by the cosine of character n-gram TF-IDF vectors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct NeighbourRule {
    pub column: String,
    pub count: usize,
    pub min_similarity: f64,
    pub max_size: usize,
}

impl Default for NeighbourRule {
    fn default() -> Self {
        Self { column: String::new(), count: 10, min_similarity: 0.2, max_size: 100 }
    }
}

/// Pairs each text with its nearest texts, by the cosine of their embeddings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SemanticRule {
    pub count: usize,
    pub min_similarity: f64,
    pub max_size: usize,
}

impl Default for SemanticRule {
    fn default() -> Self {
        Self { count: 10, min_similarity: 0.5, max_size: 100 }
    }
}

/// Pairs the records that agree on every part of a key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct KeyRule {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<KeyPart>,
    /// Further parts of the key, which are computed from uncleaned values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sql: Option<Sql<Vec<Derived>>>,
    pub max_size: usize,
    pub oversize: Oversize,
}

impl Default for KeyRule {
    fn default() -> Self {
        Self { columns: Vec::new(), sql: None, max_size: 50, oversize: Oversize::Split }
    }
}

impl KeyRule {
    /// Lists the parts of the key, from `columns` and then from `sql`.
    pub fn parts(&self) -> Vec<KeyPart> {
        // `regexp_extract` and `split_part` give empty text where they find nothing. That must not
        // put all such records in one block.
        let unless_empty = |mut value: Derived| {
            value.steps.push(Step::MissingIf(String::new()));
            KeyPart::Derived(value)
        };
        let computed = self.sql.iter().flat_map(|sql| sql.tree().clone()).map(unless_empty);
        self.columns.iter().cloned().chain(computed).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a column name or { column = \"...\", prefix = 3 }"
)]
pub(crate) enum KeyPart {
    Whole(String),
    Prefix { column: String, prefix: usize },
    Derived(Derived),
}

impl KeyPart {
    pub fn column(&self) -> &str {
        match self {
            Self::Whole(column)
            | Self::Prefix { column, .. }
            | Self::Derived(Derived { column, .. }) => column,
        }
    }
}

/// What becomes of a block with more than `max_size` members.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Oversize {
    Split,
    Skip,
}
