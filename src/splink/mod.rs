//! A model that Splink 4 or 5 saved, to one that scores every pair as Splink does.

mod blocking;
mod comparison;
mod condition;
mod settings;
mod shape;
mod value;

use std::path::Path;

use settings::Settings;

use crate::config::{Config, Linkage};
use crate::{Error, Model, Result};

/// Splink saves no threshold. This is the one that its tutorials cluster at.
const THRESHOLD: f64 = 0.95;

impl Model {
    /// Converts the JSON file that Splink saved. Whatever is not understood is refused by name.
    pub fn import_splink(path: impl AsRef<Path>) -> Result<Self> {
        let text =
            std::fs::read_to_string(&path).map_err(|error| Error::config(error).mend("check the path"));
        text.and_then(|text| convert(Settings::parse(&text)?)).map_err(|error| error.in_file(path.as_ref()))
    }
}

fn convert(settings: Settings) -> Result<Model> {
    let (mut config, mut levels) = (Config::default(), Vec::new());
    for (saved, number) in settings.comparisons.iter().zip(1..) {
        let place = saved.output_column_name.as_ref().map_or(number.to_string(), |name| format!("`{name}`"));
        let (comparison, own) =
            comparison::convert(saved).map_err(|error| error.at(format!("comparison {place}")))?;
        config.comparisons.push(comparison);
        levels.push(own);
    }
    let Some(any_column) = config.comparisons.iter().flat_map(|comparison| &comparison.columns).next() else {
        return Err(Error::config("it compares no column").mend(settings::MEND));
    };
    config.blocking = blocking::convert(&settings.blocking_rules_to_generate_predictions, any_column)?;
    config.input.id = vec![settings.unique_id_column_name];
    config.model.classes = Some(Vec::new());
    (config.cluster.method, config.cluster.threshold) = (Linkage::ConnectedComponents, THRESHOLD);
    Model::plain(config, settings.probability_two_random_records_match, levels)
}

fn not_understood(what: impl std::fmt::Display) -> Error {
    let error = Error::config(format!("`{what}` is not understood"));
    error.mend(
        "use the comparisons of Splink's library and rules of equal keys, or compute this as a column first",
    )
}
