//! What a store remembers beside its records.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::config::{Config, DateOrder};
use crate::pipeline::Scores;
use crate::table::{IdColumns, Schema};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct State {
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
    /// Numbers are never used twice, so each of these only grows.
    pub next_record: u32,
    pub next_version: u32,
    pub last_cluster_id: u32,
    pub records: usize,
    pub clusters: usize,
    /// The reviewers' decisions that the clusters obey: two records, and whether they are the same.
    pub obeyed: Vec<(u32, u32, bool)>,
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
}

impl Trained {
    pub fn config(&self) -> &Config {
        self.scores.model.config()
    }
}
