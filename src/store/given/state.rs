//! What a store remembers beside its records.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::assess::verdict::Checks;
use crate::base::ids::{ClusterId, RecordId, id_type};
use crate::config::{Config, DateOrder};
use crate::io::table::{IdColumns, Schema};
use crate::jobs::pipeline::Scores;
use crate::resolve::labels::Label;
use crate::resolve::merge::{Notation, Totals};
use crate::score::matcher::{CODE_VERSION, DerivedBy};
use crate::{Error, Result};

id_type! {
    /// One version of one record. Versions are numbered across the store, in the order in which
    /// they came.
    pub(crate) VersionId
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct State {
    #[serde(default)]
    pub derived_by: DerivedBy,
    /// The config before anything was inferred, from which retraining starts.
    pub asked: Config,
    pub trained: Option<Trained>,
    pub schema: Schema,
    pub id_columns: IdColumns,
    /// As the dates so far have proved it.
    pub date_order: Option<DateOrder>,
    /// How many numbers a stored vector has, once there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vector_width: Option<usize>,
    /// How the columns that merging ranks or adds up are written.
    #[serde(default)]
    pub notation: Notation,
    /// The columns whose sums the golden records have.
    #[serde(default)]
    pub totals: Totals,
    /// These two only grow, unless a sync is undone.
    pub next_record: RecordId,
    pub next_version: VersionId,
    /// This grows even then, because someone may have seen the ids.
    pub last_cluster_id: ClusterId,
    pub records: usize,
    pub clusters: usize,
    /// The reviewers' decisions that the clusters obey: two records, and whether they are the same.
    pub obeyed: Vec<(RecordId, RecordId, bool)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Trained {
    /// The model, whose config is the one in force.
    pub scores: Scores,
    /// How many records it saw, and how many have been added or changed since.
    pub records: usize,
    pub arrivals: usize,
    /// What the records were like, to tell drift by.
    #[serde(rename = "gauges")]
    pub statistics: IndexMap<String, f64>,
    /// How many of their pairs were likely matches. Older stores do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub likely_pairs: Option<u64>,
    /// Those of the last time that everything was matched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<Checks>,
}

impl Trained {
    pub fn config(&self) -> &Config {
        self.scores.model.config()
    }
}

impl State {
    /// The columns of a golden record, in the order of its values.
    pub fn golden_columns(&self) -> Vec<String> {
        self.totals.merged_names(self.schema.names())
    }

    /// The decisions that the clusters obey, on records.
    pub fn obeyed_labels(&self) -> Vec<Label> {
        self.obeyed.iter().map(|&(a, b, is_same)| Label { rows: (a, b), is_same }).collect()
    }

    /// Takes a state as it is stored. Making a later release's index again would undo its work.
    pub fn refuse_newer(state: &str) -> Result<()> {
        let state: serde_json::Value = serde_json::from_str(state).unwrap_or_default();
        match state["derived_by"]["version"].as_u64() {
            Some(version) if version > CODE_VERSION.into() => {
                let problem = format!(
                    "a later release made the store's index: it has version {version}, \
                     and this release knows up to {CODE_VERSION}"
                );
                Err(Error::input(problem).mend("upgrade onefold"))
            }
            _ => Ok(()),
        }
    }
}
