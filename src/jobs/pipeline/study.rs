//! Takes what a run keeps, on disk or still in memory, and gives its findings.

use std::sync::Arc;

use polars::prelude::DataFrame;

use super::run_data::RunData;
use super::{Outcome, frames};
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
use crate::score::model::Sample;

impl RunData {
    pub(crate) fn matcher(&self, frequencies: Option<Arc<Frequencies>>) -> Matcher {
        let plan = MatchPlan::new(self.manifest.config.clone());
        Matcher::new(plan, self.manifest.scores.model.clone(), frequencies)
    }

    /// Cleans the records again.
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

/// Scores the candidates again, because a run keeps only the likely pairs.
pub(super) fn list_pairs(findings: &Findings, candidates: &Candidates) -> Result<DataFrame> {
    let Findings { table, profiles, scorer, config, .. } = findings;
    let (edges, _) = scorer.edges(candidates, Sample::default(), config.output.pairs_floor, |_| ());
    frames::pairs(table, profiles, scorer, &edges, config)
}

/// An outcome's records, cleaned again at the first question.
pub(super) struct Restored {
    profiles: Profiles,
    /// A store's, or else one that records what the questions count.
    pub frequencies: Arc<Frequencies>,
}

impl Outcome {
    /// The scored pairs. Unless the job was to keep them, they are scored again.
    pub fn list_pairs(&self) -> Result<DataFrame> {
        let again = || self.study(|findings| list_pairs(findings, &findings.candidates()?));
        self.pairs().cloned().map_or_else(again, Ok)
    }

    /// The pairs that stayed apart and wait for review, the most useful first, each with an empty
    /// `label`.
    pub fn review_queue(&self) -> Result<DataFrame> {
        self.study(|findings| findings.questions(&findings.pairs_of(findings.near_misses())))
    }

    /// The same for the pairs that only just hold a cluster together.
    pub fn doubtful_merges(&self) -> Result<DataFrame> {
        self.study(|findings| findings.questions(&findings.pairs_of(findings.doubtful_merges())))
    }

    /// The probability from which scored pairs were kept.
    pub(crate) fn floor(&self) -> f64 {
        self.results.matched.data.manifest.scores.floor
    }

    pub(crate) fn study<T: Send>(
        &self,
        look: impl FnOnce(&Findings) -> Result<T> + Send,
    ) -> Result<T> {
        let profiles = &self.restored()?.profiles;
        self.pool.install(|| self.results.matched.data.study(&self.results.table, profiles, look))
    }

    pub(super) fn restored(&self) -> Result<&Restored> {
        if let Some(restored) = self.restored.get() {
            return Ok(restored);
        }
        let table = &self.results.table;
        let data = &self.results.matched.data;
        let frequencies = data.frequencies.clone().unwrap_or_default();
        let profiles =
            self.pool.install(|| data.profiles(table, Some(&frequencies), data.vectors.clone()))?;
        Ok(self.restored.get_or_init(|| Restored { profiles, frequencies }))
    }
}
