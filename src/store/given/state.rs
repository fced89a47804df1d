//! What a store remembers beside its records: its config, model, columns and counters. It is saved
//! as one JSON document.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::assess::verdict::Checks;
use crate::base::ids::{ClusterId, RecordId, id_type};
use crate::config::{AliasList, Config, DateOrder};
use crate::io::table::{IdColumns, Schema};
use crate::jobs::pipeline::Scores;
use crate::resolve::labels::{Label, Origin};
use crate::resolve::merge::{Notation, Totals};
use crate::score::matcher::{CODE_VERSION, DerivedBy};
use crate::{Error, Result};

id_type! {
    /// The number of one version of one record. Versions are numbered across the store, in the
    /// order in which they came.
    pub(crate) VersionId
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct State {
    #[serde(default)]
    pub derived_by: DerivedBy,
    /// The config as the user gave it, before anything was inferred. Retraining starts from this.
    pub asked: Config,
    pub trained: Option<Trained>,
    pub schema: Schema,
    pub id_columns: IdColumns,
    /// Whether dates have the day or the month first, once some date has shown it.
    pub date_order: Option<DateOrder>,
    /// The length of the stored embeddings, once there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vector_width: Option<usize>,
    /// The date orders and decimal marks of the columns that merge rules rank or add up.
    #[serde(default)]
    pub notation: Notation,
    /// The columns whose sums the golden records have.
    #[serde(default)]
    pub totals: Totals,
    /// The next numbers for a record and for a version. An undo takes them back.
    pub next_record: RecordId,
    pub next_version: VersionId,
    /// The greatest cluster id ever given. An undo leaves it, because someone may have seen the
    /// ids.
    pub last_cluster_id: ClusterId,
    pub records: usize,
    pub clusters: usize,
    /// The reviewers' decisions that the clusters obey.
    pub obeyed: Vec<Obeyed>,
}

/// A label as the state saves it: two records, whether they are the same, and how that was said.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Obeyed(
    RecordId,
    RecordId,
    bool,
    #[serde(default, skip_serializing_if = "Origin::is_pair")] Origin,
);

impl Obeyed {
    pub fn of(Label { rows: (a, b), is_same, origin }: Label) -> Self {
        Self(a, b, is_same, origin)
    }

    pub fn label(self) -> Label {
        Label { rows: (self.0, self.1), is_same: self.2, origin: self.3 }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Trained {
    /// The model and what its scoring found. The model's config is the one in force.
    pub scores: Scores,
    /// `records` counts those that the model was trained on, and `arrivals` those added or changed
    /// since.
    pub records: usize,
    pub arrivals: usize,
    /// Shares that describe the training records, such as how many had a postcode. Later batches
    /// are compared with them to detect drift.
    #[serde(rename = "gauges")]
    pub statistics: IndexMap<String, f64>,
    /// How many pairs of the training records were likely matches. Some older stores lack this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub likely_pairs: Option<u64>,
    /// The quality checks that gave the verdict (good, check or poor) the last time that all
    /// records were matched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<Checks>,
}

impl Trained {
    pub fn config(&self) -> &Config {
        self.scores.model.config()
    }
}

impl State {
    /// Gives the state's configs their aliases, which are stored apart because they may be many.
    pub fn attach_aliases(&mut self, aliases: &Option<AliasList>) {
        self.asked.rules.alias_list.clone_from(aliases);
        if let Some(trained) = &mut self.trained {
            let mut config = trained.config().clone();
            config.rules.alias_list.clone_from(aliases);
            trained.scores.model = trained.scores.model.clone().with_config(&config);
        }
    }

    /// Returns the names of a golden record's columns, in the order of its values.
    pub fn golden_columns(&self) -> Vec<String> {
        self.totals.merged_names(self.schema.names())
    }

    /// Returns the decisions that the clusters obey, as labels on the records' lasting numbers.
    pub fn obeyed_labels(&self) -> Vec<Label> {
        self.obeyed.iter().map(|obeyed| obeyed.label()).collect()
    }

    /// Refuses a stored state whose index a later release made. Rebuilding that index with this
    /// release's cleaning would undo the later release's work.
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
