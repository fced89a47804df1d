//! The `[merge]` section.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MergeOptions {
    #[serde(skip_serializing_if = "super::is_default")]
    pub keep: Keep,
    pub default: MergeRule,
    /// Groups of columns whose values come from one record, chosen by the first column's rule.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub together: Vec<Vec<String>>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub columns: IndexMap<String, MergeRule>,
}

impl MergeOptions {
    /// Whether any rule asks which record came first.
    pub fn follows_input_order(&self) -> bool {
        let mut rules = self.columns.values().chain([&self.default]);
        self.keep == Keep::First || rules.any(|rule| *rule == MergeRule::First)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Keep {
    /// The fullest record is canonical, and the rules pick each value.
    #[default]
    Best,
    /// The first record is canonical, and gives every column that has no rule of its own.
    First,
}

/// Which of an entity's values its row gets. Missing values lose under every rule.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum MergeRule {
    #[default]
    MostFrequent,
    Longest,
    First,
    /// From the record with the greatest value in the named column.
    Newest(String),
    /// From the earliest of the named sources.
    SourcePriority(Vec<String>),
    /// All distinct values, as a list.
    Collect,
}
