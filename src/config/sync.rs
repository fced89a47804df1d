//! The `[sync]` section, which says how a store reads ids and when it refuses a batch.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SyncOptions {
    /// Whether ids that differ only in letter case name the same record.
    pub fold_id_case: bool,
    /// Which row to take when a batch has different rows with one id. If this is unset, such rows
    /// are an error.
    pub repeats: Option<Repeats>,
    /// How many of the last syncs can be undone.
    #[serde(skip_serializing_if = "is_usual_depth")]
    pub undo_depth: usize,
    #[serde(skip_serializing_if = "super::is_default")]
    pub gates: Gates,
}

impl Default for SyncOptions {
    fn default() -> Self {
        Self { fold_id_case: false, repeats: None, undo_depth: 7, gates: Gates::default() }
    }
}

fn is_usual_depth(depth: &usize) -> bool {
    *depth == SyncOptions::default().undo_depth
}

/// The limits that stop a sync whose batch looks like a broken export. Most are shares, from 0 to
/// 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Gates {
    /// If this is set, the limits do not apply to a store with fewer records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_records: Option<usize>,
    /// The largest share of a column's values that the batch may empty.
    pub emptied: f64,
    /// The largest share of the batch's known ids whose new name may be unrelated to their old one.
    pub replaced: f64,
    /// The largest share of a source's present records that may go missing.
    pub missing: f64,
    /// The largest share of a source's present records that may change.
    pub changed: f64,
    /// The most new records that a source may gain, as a multiple of its present records.
    pub new: f64,
    /// The largest share of a source's new records that the store may already have under another
    /// source or id.
    pub copied: f64,
    /// The largest share of the store's entities that may be split.
    pub split: f64,
    /// The largest share of the store's entities that may be merged.
    pub merged: f64,
    /// Whether a sync stops when the checks of its result turn poor.
    pub verdict: bool,
}

impl Default for Gates {
    fn default() -> Self {
        Self {
            from_records: None,
            emptied: 0.3,
            replaced: 0.3,
            missing: 0.25,
            changed: 0.6,
            new: 2.0,
            copied: 0.8,
            split: 0.1,
            merged: 0.1,
            verdict: true,
        }
    }
}

impl Gates {
    pub fn check(&self) -> Result<()> {
        let Self { emptied, replaced, missing, changed, new, copied, split, merged, .. } = *self;
        let shares = [
            ("emptied", emptied),
            ("replaced", replaced),
            ("missing", missing),
            ("changed", changed),
            ("new", new),
            ("copied", copied),
            ("split", split),
            ("merged", merged),
        ];
        let most = |name| if name == "new" { f64::MAX } else { 1.0 };
        match shares.into_iter().find(|&(name, share)| !(0.0..=most(name)).contains(&share)) {
            Some((name, share)) => {
                Err(Error::config(format!("`{name}` cannot be {share}")).at("[sync.gates]").mend(
                    "give a share, such as 0.25; at 1 it stops nothing, but for `new`, \
                 which may be larger",
                ))
            }
            None => Ok(()),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Repeats {
    First,
    Last,
}
