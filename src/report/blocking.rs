//! Takes the candidates and the edges, and gives the section on what each blocking rule proposed
//! and found.

use crate::Result;
use crate::block::{Candidates, RuleReport};
use crate::cluster::Rules;
use crate::config::Rule;
use crate::findings::{Detail, Findings};
use crate::ids::{ProfileId, RecordId};
use crate::model::Edge;
use crate::pages::numbers;

/// Past this many edges, the rules' matches are estimated from an even sample.
const MOST_EDGES: usize = 20_000;

pub(crate) struct Blocking {
    yields: Vec<Yield>,
    is_estimated: bool,
}

struct Yield {
    report: RuleReport,
    matches: usize,
    /// The matches that no other rule proposes.
    alone: usize,
    /// A profile from the middle of its largest block.
    example: Option<ProfileId>,
}

impl Blocking {
    pub fn measure(candidates: Candidates, edges: &[Edge], rules: &Rules) -> Self {
        let begin = |(rule, report): (usize, &RuleReport)| {
            let largest = candidates.largest_block(rule);
            let example = (largest.len() > 1).then(|| largest[largest.len() / 2]);
            Yield { report: report.clone(), matches: 0, alone: 0, example }
        };
        let mut yields: Vec<Yield> = candidates.reports.iter().enumerate().map(begin).collect();
        let stride = edges.len().div_ceil(MOST_EDGES).max(1);
        for edge in edges.iter().step_by(stride).filter(|edge| rules.is_strong(edge)) {
            let proposing = candidates.rules_proposing(edge.left, edge.right);
            for &rule in &proposing {
                yields[rule].matches += stride;
                yields[rule].alone += if proposing.len() == 1 { stride } else { 0 };
            }
        }
        Self { yields, is_estimated: stride > 1 }
    }

    pub fn reports(&self) -> Vec<RuleReport> {
        self.yields.iter().map(|rule| rule.report.clone()).collect()
    }
}

pub(super) struct Section {
    pub rules: Vec<Line>,
    pub note: &'static str,
}

pub(super) struct Line {
    pub name: String,
    pub figures: [String; 5],
    pub example: Vec<String>,
}

impl Section {
    pub fn of(blocking: &Blocking, findings: &Findings) -> Result<Self> {
        let line = |(found, rule): (&Yield, &Rule)| {
            let Yield { report, matches, alone, example } = found;
            let row = example
                .filter(|_| !findings.config.output.hide_values)
                .map(|profile| findings.row_of(profile));
            let value = |(column, row): (&str, RecordId)| {
                Ok(Detail::LABEL
                    .show(findings.table.texts_at(column, &[row])?.get(0).unwrap_or("")))
            };
            let figures = [
                report.pairs,
                *matches as u64,
                *alone as u64,
                report.pairs_lost,
                report.largest_block as u64,
            ];
            let example = rule
                .columns()
                .into_iter()
                .zip(row.into_iter().cycle())
                .map(value)
                .collect::<Result<_>>()?;
            Ok(Line { name: report.rule.clone(), figures: figures.map(numbers::count), example })
        };
        Ok(Self {
            rules: blocking
                .yields
                .iter()
                .zip(&findings.config.blocking)
                .map(line)
                .collect::<Result<_>>()?,
            note: if blocking.is_estimated { "They are estimated from a sample." } else { "" },
        })
    }
}
