//! Imports a model that Splink 4 or 5 saved, so that onefold scores every pair as Splink does.
//!
//! Splink writes its comparisons and blocking rules in SQL, which `config::sql` translates into
//! conditions. Anything that cannot be reproduced exactly is refused, with an error that names it.

mod blocking;
mod comparison;
mod settings;

use std::path::Path;

use settings::Settings;

use crate::config::{ConditionalLevel, Config, Derived, KeyPart, Linkage, Rule, Step};
use crate::{Error, Model, Result};

/// The match probability from which an imported model clusters. Splink saves no threshold, so this
/// is the one that its tutorials use.
const THRESHOLD: f64 = 0.95;

impl Model {
    /// Converts a model that Splink saved as JSON. If any part is not understood, the error names
    /// it.
    pub fn import_splink(path: impl AsRef<Path>) -> Result<Self> {
        let text = std::fs::read_to_string(&path)
            .map_err(|error| Error::config(error).mend("check the path"));
        text.and_then(|text| convert(Settings::parse(&text)?))
            .map_err(|error| error.in_file(path.as_ref()))
    }

    /// Makes an imported model's string distances count UTF-8 bytes, as DuckDB 1.x did, instead of
    /// characters. The two differ only on values that are not ASCII.
    #[must_use]
    pub fn counting_bytes(self) -> Self {
        let mut config = self.config().clone();
        let levels =
            config.comparisons.iter_mut().flat_map(|comparison| &mut comparison.conditions);
        levels.for_each(|level| level.when.count_bytes());
        self.with_config(&config)
    }
}

fn convert(settings: Settings) -> Result<Model> {
    let mut config = Config::default();
    let mut levels = Vec::new();
    for (saved, number) in settings.comparisons.iter().zip(1..) {
        let place = saved
            .output_column_name
            .as_ref()
            .map_or(number.to_string(), |name| format!("`{name}`"));
        let (comparison, saved_levels) =
            comparison::convert(saved).map_err(|error| error.at(format!("comparison {place}")))?;
        config.comparisons.push(comparison);
        levels.push(saved_levels);
    }
    let Some(any_column) =
        config.comparisons.iter().flat_map(|comparison| &comparison.columns).next()
    else {
        return Err(Error::config("it compares no column").mend(settings::MEND));
    };
    config.blocking =
        blocking::convert(&settings.blocking_rules_to_generate_predictions, any_column)?;
    check_dialect(&config, settings.dialect())?;
    config.model.link_type = settings.link_type;
    config.input.id = vec![settings.unique_id_column_name];
    config.model.classes = Some(Vec::new());
    config.cluster.method = Linkage::ConnectedComponents;
    config.cluster.threshold = THRESHOLD;
    Model::plain(config, settings.probability_two_random_records_match, levels)
}

/// Refuses a model from another SQL engine if it uses a function that differs there from DuckDB.
/// Imported functions always behave as they do in DuckDB.
fn check_dialect(config: &Config, dialect: &str) -> Result<()> {
    let levels = config.comparisons.iter().flat_map(|comparison| &comparison.conditions);
    let keys = config
        .blocking
        .iter()
        .flat_map(|rule| if let Rule::Key(rule) = rule { &rule.columns[..] } else { &[] });
    let keys = keys.filter_map(|part| {
        if let KeyPart::Derived(value) = part { Some(value.clone()) } else { None }
    });
    let differing = |step: &Step| match step {
        Step::Item(_) if dialect != "postgres" => Some("an index"),
        Step::Substring { start: ..=0, .. } => Some("a substring from before the start"),
        Step::Replace { .. } => Some("a replacement"),
        Step::Part { .. } => Some("split_part"),
        Step::Concat { separator: Some(_), .. } => Some("concat"),
        Step::ParseTime(_) => Some("try_strptime"),
        Step::Lower | Step::Upper if dialect == "sqlite" => Some("a change of case"),
        _ => None,
    };
    let values = Vec::from_iter(levels.flat_map(ConditionalLevel::values).chain(keys));
    let mut steps = values.iter().flat_map(Derived::all_steps);
    match steps.find_map(differing).filter(|_| dialect != "duckdb") {
        Some(what) => Err(Error::config(format!(
            "the `sql_dialect` is {dialect}, where {what} is not as in DuckDB"
        ))
        .mend("compute it as a column first, or save the model from DuckDB")),
        None => Ok(()),
    }
}
