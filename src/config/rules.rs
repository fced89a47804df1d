//! The `[rules]` section, which holds what the user knows for certain. No score overrules it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RuleOptions {
    /// The sources that have no duplicates, so that no two of one's records share an entity.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub distinct: Vec<String>,
    /// The columns in which all the records of an entity have one value, or none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub never_across: Vec<String>,
    /// A table with the columns `name` and `entity`, which says what entity each name is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aliases: Option<PathBuf>,
}
