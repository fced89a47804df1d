//! A run's counts, verdict and warnings, as `summary.json` holds them.

use indexmap::IndexMap;
use serde::Serialize;

use super::run_data::Scores;
use crate::assess::findings::Findings;
use crate::assess::verdict::Checks;
use crate::base::ids::RecordId;
use crate::config::Understood;
use crate::io::table::Renamed;
use crate::prepare::semantic::Work;
use crate::score::block::RuleReport;
use crate::score::model::Convergence;
use crate::{Check, JudgeSummary, Result, Verdict};

/// A run's counts, times and warnings.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many records were read.
    pub records: usize,
    /// How many entities the records were found to be.
    pub clusters: usize,
    /// How many pairs blocking proposed. Records that are equal after cleaning count as one.
    pub pairs_compared: u64,
    /// How far the result can be trusted.
    pub verdict: Verdict,
    pub(crate) checks: Checks,
    /// What a person should know before trusting the result.
    pub warnings: Vec<String>,
    /// How many pairs of clusters that stayed apart are queued for review.
    pub review_queue: usize,
    /// What all the records are worth, if the run has a weight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worth: Option<f64>,
    /// Whether the scores are an earlier run's, because only the `[cluster]` section changed.
    pub scores_reused: bool,
    /// What a judge contributed, if the job had one or obeyed the answers of an earlier one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge: Option<JudgeSummary>,
    /// For a sync, its number in the store's sequence of runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) run: Option<u64>,
    /// Whether these are the results of a sync that was not committed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) dry_run: bool,
    #[serde(flatten)]
    pub(crate) understood: Understood,
    /// For a sync, how many records had each kind of change.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) changes: IndexMap<&'static str, usize>,
    /// For a sync, how many entities were merged and how many were split off.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) entity_changes: IndexMap<&'static str, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) embeddings: Option<Work>,
    pub(crate) rejected_lines: usize,
    pub(crate) profiles: usize,
    pub(crate) largest_cluster: usize,
    /// Each source's count of records.
    pub(crate) sources: IndexMap<String, usize>,
    pub(crate) renamed_columns: Vec<Renamed>,
    pub(crate) blocking: Vec<RuleReport>,
    /// How training went, or `None` if the job was given a trained model.
    pub(crate) em: Option<Convergence>,
    pub(crate) seconds: IndexMap<String, f64>,
}

impl Summary {
    /// The checks behind the verdict, the worst first.
    pub fn checks(&self) -> &[Check] {
        &self.checks.0
    }

    pub(super) fn new(
        findings: &Findings,
        scores: &Scores,
        blocking: Vec<RuleReport>,
        warnings: Vec<String>,
        scores_reused: bool,
    ) -> Result<Self> {
        let Findings { table, entities, .. } = findings;
        let (checks, review_queue) = rayon::join(
            || Checks::of(findings, scores.em.as_ref()),
            || findings.count_near_misses(),
        );
        let checks = checks?;
        let summary = Self {
            records: table.len(),
            clusters: entities.rows.len(),
            pairs_compared: scores.histogram.total(),
            warnings: [&table.notes.warnings[..], &findings.config.inferred.warnings, &warnings]
                .concat(),
            understood: findings.config.understood(table.value_names()),
            review_queue,
            worth: findings.worth().map(|worth| worth.total()),
            verdict: checks.verdict(),
            checks,
            scores_reused,
            judge: None,
            run: None,
            dry_run: false,
            changes: IndexMap::new(),
            entity_changes: IndexMap::new(),
            embeddings: None,
            rejected_lines: table.notes.rejects.len(),
            profiles: findings.profiles.len(),
            largest_cluster: entities.rows.iter().map(<[_]>::len).max().unwrap_or(0),
            sources: table
                .sources
                .iter()
                .map(|source| (source.name.clone(), source.rows.len()))
                .collect(),
            renamed_columns: table.renamed.clone(),
            blocking,
            em: scores.em.clone(),
            seconds: IndexMap::new(),
        };
        Ok(summary.with_warnings(findings))
    }

    /// Adds a warning for each sign of trouble in the summary's figures, such as skipped blocks.
    fn with_warnings(mut self, findings: &Findings) -> Self {
        let is_no_couple = |rows: &&[RecordId]| match **rows {
            [a, b] => findings.table.source_of(a) == findings.table.source_of(b),
            _ => rows.len() > 2,
        };
        let crowded = findings
            .entities
            .rows
            .iter()
            .take_while(|_| findings.rules.one_to_one)
            .filter(is_no_couple)
            .count();
        if crowded > 0 {
            self.warnings.push(format!(
                "decisions override --one-to-one; \
                 clusters with two records of one source: {crowded}"
            ));
        }
        match findings.nameless_records() {
            0 => {}
            1 => self.warnings.push("1 record has no usable name, so it was not matched".into()),
            nameless => self
                .warnings
                .push(format!("{nameless} records have no usable name, so they were not matched")),
        }
        if self.rejected_lines > 0 {
            self.warnings
                .push(format!("broken lines set aside in rejects.csv: {}", self.rejected_lines));
        }
        self.warnings.extend(self.renamed_columns.iter().map(Renamed::to_string));
        for rule in self.blocking.iter().filter(|rule| rule.blocks_skipped > 0) {
            let RuleReport { rule, blocks_skipped, pairs_lost, .. } = rule;
            self.warnings.push(format!(
                "{rule}: skipping {blocks_skipped} large blocks left out {pairs_lost} pairs"
            ));
        }
        self.warnings.extend(self.em.as_ref().and_then(Convergence::warning));
        if self.pairs_compared == 0 && self.profiles > 1 && !findings.config.exact.alone {
            self.warnings.push(
                "blocking proposed no pairs; if there are duplicates, add or loosen a rule".into(),
            );
        }
        self
    }
}
