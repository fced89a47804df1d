//! The `[sync]` section.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SyncOptions {
    /// Whether ids that differ only in letter case are one.
    pub fold_id_case: bool,
    /// Which of a batch's different rows with one id is taken. Unset, they are an error.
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

/// The shares past which a sync stops.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Gates {
    /// If this is set, a store of fewer records has no gates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_records: Option<usize>,
    /// Of a column's values in the batch.
    pub emptied: f64,
    /// Of the batch's known ids, those whose new name has nothing to do with their old one.
    pub replaced: f64,
    /// These three are of a source's present records.
    pub missing: f64,
    pub changed: f64,
    pub new: f64,
    /// Of a source's new records, those that the store has under another source or id.
    pub copied: f64,
    /// These two are of the store's entities.
    pub split: f64,
    pub merged: f64,
    /// Whether a verdict that turns poor stops it.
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
        match shares.into_iter().find(|&(name, share)| !(0.0..=if name == "new" { f64::MAX } else { 1.0 }).contains(&share)) {
            Some((name, share)) => Err(Error::config(format!("`{name}` cannot be {share}")).at("[sync.gates]").mend("give a share, such as 0.25; at 1 it stops nothing, but for `new`, which may be larger")),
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
