//! Exports the pairs of names and their features from which a name model is trained. Only the
//! script that retrains the name models reads these files, and they may change in any release.

use std::path::Path;

use polars::prelude::*;

use super::Job;
use crate::config::Config;
use crate::io::table::Table;
use crate::io::table::write::{Staging, write_parquet};
use crate::prepare::infer;
use crate::score::block::{Candidates, Population};
use crate::score::matcher::{Grouping, MatchPlan};
use crate::score::model;
use crate::{Error, Result};

impl Job {
    /// Returns the features of each of the input's columns, for training the column model.
    pub(crate) fn column_examples(&self) -> Result<serde_json::Value> {
        let config = self.config_or(Config::default())?;
        let table = Table::load_aligned(&self.inputs, &config.input, None, None)?;
        Ok(serde_json::json!(infer::column_features(&table, &config)?))
    }

    pub(crate) fn write_examples(&self, folder: &Path) -> Result<()> {
        let (table, config) = self.load()?;
        if config.name_model().is_none() {
            return Err(Error::input("the records are not compared by a name model")
                .mend("give a list of organisations"));
        }
        let plan = MatchPlan::new(config.clone());
        let profiles = plan.prepare(&table, Grouping::Copies { decided: &[] })?;
        let population = Population::Within(profiles.len());
        let (candidates, comparers) =
            Candidates::new(&config, &profiles, &population, || plan.comparers(&profiles))?;
        let (pairs, whole) = model::examples(&config, &candidates, &profiles, &comparers)?;

        let rows = Vec::from_iter(table.rows().map(Some));
        let mut columns = Vec::from(table.record_columns(["source", "id"], &rows)?);
        let profile_of = profiles.of_rows().iter().map(|profile| profile.0).collect();
        columns.push(UInt32Chunked::from_vec("profile".into(), profile_of).into_column());
        let records = DataFrame::new(table.len(), columns)?;
        for (name, frame) in [("pairs.parquet", pairs), ("records.parquet", records)] {
            Staging::write_alone(&folder.join(name), |file| write_parquet(&frame, |_| None, file))?;
        }
        Staging::write_alone(&folder.join("whole.json"), |file| serde_json::to_writer(file, &whole))
    }
}
