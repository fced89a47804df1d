//! Rebuilds a run's [`Findings`] from the little that it keeps, whether in memory or in a folder. A
//! run frees its cleaned values when it ends, so later questions about it start here.

use std::sync::Arc;

use polars::prelude::DataFrame;

use super::frames;
use super::run_data::{RunData, Scores};
use crate::Result;
use crate::assess::findings::Findings;
use crate::base::packed::Lists;
use crate::io::table::Table;
use crate::prepare::field::embeddings::KnownVectors;
use crate::prepare::field::{Frequencies, Profiles};
use crate::prepare::semantic;
use crate::resolve::cluster::Rules;
use crate::score::block::{Candidates, Population};
use crate::score::matcher::{Grouping, MatchPlan, Matcher};
use crate::score::model::{Edge, Histogram, Sample};

impl RunData {
    pub(crate) fn matcher(&self, frequencies: Option<Arc<Frequencies>>) -> Matcher {
        let plan = MatchPlan::new(self.manifest.config.clone());
        Matcher::new(plan, self.manifest.scores.model.clone(), frequencies)
    }

    /// Cleans the records again, and groups them into the same profiles that the run had.
    pub(super) fn profiles(
        &self,
        table: &Table,
        frequencies: Option<&Arc<Frequencies>>,
        vectors: KnownVectors,
    ) -> Result<Profiles> {
        let count = self.profile_of.iter().max().map_or(0, |&last| last.index() + 1);
        let records =
            Lists::grouped(count, table.order.iter().map(|&row| (self.profile_of[row], row)));
        let mut profiles =
            self.matcher(frequencies.cloned()).prepare(table, Grouping::Known(records))?;
        semantic::embed(&mut profiles, &self.manifest.config, vectors, &|_, _| ())?;
        Ok(profiles)
    }

    /// Assembles the run's findings and calls `look` with them. They are lent and not returned,
    /// because they borrow from values that are built here.
    pub(super) fn study<T>(
        &self,
        table: &Table,
        profiles: &Profiles,
        look: impl FnOnce(&Findings) -> Result<T>,
    ) -> Result<T> {
        let Self { manifest, profile_of, entities, edges, joins, .. } = self;
        let config = &manifest.config;
        let matcher = &self.matcher(self.frequencies.clone());
        let scorer = &matcher.scorer(profiles)?;
        let population = &Population::new(table, profiles, manifest.is_link);
        let rules =
            &Rules::new(config, profiles, manifest.constraints.clone(), manifest.one_to_one);
        look(&Findings {
            table,
            config,
            matcher,
            profiles,
            profile_of,
            population,
            scorer,
            rules,
            edges,
            joins,
            entities,
        })
    }
}

impl Scores {
    /// Builds the table of scored pairs. The candidates are scored again, because a run keeps only
    /// the likely pairs.
    pub(super) fn list_pairs(
        &self,
        findings: &Findings,
        candidates: &Candidates,
    ) -> Result<DataFrame> {
        let Findings { table, profiles, scorer, config, .. } = findings;
        let (edges, _) = self.again(findings, candidates, config.output.pairs_floor);
        frames::pairs(table, profiles, scorer, &edges, config)
    }

    /// Scores the candidate pairs again, and counts them by weight. The histogram that a store
    /// keeps will not do for a report, because it still counts the pairs of records that have
    /// changed.
    pub(super) fn recounted(&self, findings: &Findings, candidates: &Candidates) -> Self {
        Self { histogram: self.again(findings, candidates, f64::INFINITY).1, ..self.clone() }
    }

    fn again(
        &self,
        Findings { scorer, .. }: &Findings,
        candidates: &Candidates,
        floor: f64,
    ) -> (Vec<Edge>, Histogram) {
        let screened = || scorer.screened(Sample::draw(candidates, &scorer.comparers));
        scorer.edges(candidates, self.is_screened.then(screened).unwrap_or_default(), floor, |_| ())
    }
}
