//! The `[sync]` section.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SyncOptions {
    /// Whether ids that differ only in letter case are one.
    pub fold_id_case: bool,
    /// Which of a batch's different rows with one id is taken. Unset, they are an error.
    pub repeats: Option<Repeats>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Repeats {
    First,
    Last,
}
