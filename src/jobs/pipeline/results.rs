//! The last stage of a run, which merges each entity's records and builds the output tables.

use polars::prelude::DataFrame;

use super::frames;
use super::matching::Matched;
use super::progress::Stages;
use super::run_data::RunData;
use crate::Result;
use crate::io::table::{Table, nest};
use crate::resolve::merge::{Curation, Merge};

/// The input table, what matching found in it, and the output tables.
pub(super) struct Results {
    pub table: Table,
    pub deduplicated: DataFrame,
    pub clusters: DataFrame,
    /// `deduplicated` with the input's nesting restored, if `output.nested` is set.
    pub nested: Option<DataFrame>,
    /// For a sync of a store, the table of what happened to each record.
    pub changes: Option<DataFrame>,
    pub lineage: Option<DataFrame>,
    pub matched: Matched,
}

impl Results {
    pub fn of(
        table: Table,
        mut matched: Matched,
        curation: &Curation,
        stages: &mut Stages,
    ) -> Result<Self> {
        let RunData { entities, manifest, .. } = &matched.data;
        let config = &manifest.config;
        let merge = Merge { table: &table, entities, options: &config.merge, curation };
        let (deduplicated, clusters) = stages.run("merge", || {
            rayon::join(|| frames::deduplicated(merge), || frames::clusters(&table, entities))
        });
        let deduplicated = deduplicated?;
        let clusters = clusters?;
        let lineage =
            config.output.lineage.then(|| stages.run("merge", || merge.lineage())).transpose()?;
        let nested = config.output.nested.then(|| nest(&deduplicated, &table)).transpose()?;
        // A store has already warned of gaps in totals, when it merged its entities.
        if !manifest.is_from_store {
            matched.summary.warnings.extend(merge.gaps_in_totals(&deduplicated)?);
        }
        matched.summary.seconds = stages.seconds.clone();
        Ok(Self { table, deduplicated, clusters, nested, changes: None, lineage, matched })
    }
}
