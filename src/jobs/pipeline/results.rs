//! The last stage of a run, which merges each entity's records and builds the output tables.

use polars::prelude::DataFrame;

use super::matching::Matched;
use super::progress::Stages;
use super::run_data::RunData;
use super::{frames, members, ranking};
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
    pub members: Option<DataFrame>,
    /// `members` with the input's nesting restored, if `output.nested` is set.
    pub nested_members: Option<DataFrame>,
    pub ranking: Option<DataFrame>,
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
        let merge = Merge { table: &table, entities, config, curation };
        let (deduplicated, clusters) = stages.run("merge", || {
            rayon::join(|| frames::deduplicated(merge), || frames::clusters(&table, entities))
        });
        let deduplicated = deduplicated?;
        let clusters = clusters?;
        let lineage =
            config.output.lineage.then(|| stages.run("merge", || merge.lineage())).transpose()?;
        let warnings = &mut matched.summary.warnings;
        let members = config.output.members.then(|| members::table(merge, &deduplicated, warnings));
        let members = members.transpose()?;
        let ranking = ranking::table(merge, &deduplicated)?;
        let nest_if_asked = |frame: Option<&DataFrame>| {
            frame.filter(|_| config.output.nested).map(|frame| nest(frame, &table)).transpose()
        };
        let nested = nest_if_asked(Some(&deduplicated))?;
        let nested_members = nest_if_asked(members.as_ref())?;
        // A store has already warned of gaps in totals, when it merged its entities.
        if !manifest.is_from_store {
            matched.summary.warnings.extend(merge.gaps_in_totals(&deduplicated)?);
        }
        matched.summary.seconds = stages.seconds.clone();
        Ok(Self {
            table,
            deduplicated,
            clusters,
            nested,
            changes: None,
            lineage,
            members,
            nested_members,
            ranking,
            matched,
        })
    }
}
