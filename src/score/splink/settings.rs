//! The JSON that Splink saves. An unknown setting is refused, since ignoring it could change
//! scores.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::config::LinkType;
use crate::{Error, Result};

pub(super) const MEND: &str =
    "give the file that `linker.misc.save_model_to_json` wrote in Splink 4 or 5";

/// The settings that affect no pair's weight, and so are accepted with any value.
const IDLE_KEYS: [&str; 18] = [
    "additional_columns_to_retain",
    "bayes_factor_column_prefix",
    "comparison_description",
    "comparison_vector_value_column_prefix",
    "em_convergence",
    "fix_m_probability",
    "fix_u_probability",
    "label_for_charts",
    "linker_uid",
    "match_weight_column_prefix",
    "max_iterations",
    "retain_intermediate_calculation_columns",
    "retain_matching_columns",
    "salting_partitions",
    "source_dataset_column_name",
    "sql_dialect",
    "term_frequency_adjustment_column_prefix",
    "$schema",
];

type OtherKeys = IndexMap<String, Value>;

#[derive(Deserialize)]
pub(super) struct Settings {
    #[serde(default = "usual_prior")]
    pub probability_two_random_records_match: f64,
    #[serde(default = "usual_id")]
    pub unique_id_column_name: String,
    #[serde(default)]
    pub blocking_rules_to_generate_predictions: Vec<Rule>,
    pub comparisons: Vec<Comparison>,
    pub link_type: Option<LinkType>,
    #[serde(flatten)]
    others: OtherKeys,
}

fn usual_prior() -> f64 {
    0.0001
}

fn usual_id() -> String {
    "unique_id".into()
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a blocking rule is not SQL text")]
pub(super) enum Rule {
    Bare(String),
    Described {
        blocking_rule: String,
        #[serde(flatten)]
        others: OtherKeys,
    },
}

#[derive(Deserialize)]
pub(super) struct Comparison {
    pub output_column_name: Option<String>,
    pub comparison_levels: Vec<Level>,
    #[serde(flatten)]
    others: OtherKeys,
}

#[derive(Deserialize)]
pub(super) struct Level {
    pub sql_condition: String,
    #[serde(default)]
    pub is_null_level: bool,
    pub m_probability: Option<Value>,
    pub u_probability: Option<Value>,
    pub tf_adjustment_column: Option<String>,
    pub tf_adjustment_weight: Option<f64>,
    pub tf_minimum_u_value: Option<f64>,
    #[serde(default)]
    pub disable_tf_exact_match_detection: bool,
    #[serde(flatten)]
    others: OtherKeys,
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self> {
        let settings: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| Error::config(format!("not a Splink model: {error}")).mend(MEND))?;
        let of_rules =
            settings.blocking_rules_to_generate_predictions.iter().filter_map(|rule| match rule {
                Rule::Bare(_) => None,
                Rule::Described { others, .. } => Some(others),
            });
        let of_comparisons = settings.comparisons.iter().flat_map(|comparison| {
            comparison
                .comparison_levels
                .iter()
                .map(|level| &level.others)
                .chain([&comparison.others])
        });
        let is_unset =
            |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        for (key, value) in of_rules.chain(of_comparisons).chain([&settings.others]).flatten() {
            if !IDLE_KEYS.contains(&key.as_str()) && !is_unset(value) {
                return Err(Error::config(format!("the setting `{key}` is not supported"))
                    .mend("save the model without it"));
            }
        }
        Ok(settings)
    }

    pub fn dialect(&self) -> &str {
        self.others.get("sql_dialect").and_then(Value::as_str).unwrap_or("duckdb")
    }
}

impl Rule {
    pub fn sql(&self) -> &str {
        let (Self::Bare(sql) | Self::Described { blocking_rule: sql, .. }) = self;
        sql
    }
}
