//! The report's section on blocking, which shows how many pairs and matches each rule found. It
//! helps a user to see which rules are costly and which are needed.

use super::Wording;
use crate::Result;
use crate::assess::findings::{Detail, Findings};
use crate::base::ids::{Pair, ProfileId, RecordId};
use crate::base::numbers;
use crate::config::Rule;
use crate::resolve::cluster::Rules;
use crate::score::block::{Candidates, RuleReport};
use crate::score::model::Edge;

/// In a run with more profiles than this, each rule's pairs are estimated from an even sample.
const MOST_PROFILES: usize = 20_000;

/// What each blocking rule contributed to a run. It is measured before the blocks are freed.
pub(crate) struct Blocking {
    yields: Vec<Yield>,
    is_estimated: bool,
    sample: Vec<Pair>,
}

/// The pairs and matches that one blocking rule found. The counts all come from one sample, so
/// `alone` never exceeds `matches`, and `matches` never exceeds `pairs`.
#[derive(Default)]
struct Yield {
    report: RuleReport,
    /// How many different pairs the rule proposed. In a link, only pairs across the sources count.
    pairs: usize,
    /// How many of the rule's pairs reached the threshold.
    matches: usize,
    /// How many of the rule's matches no other rule proposed.
    alone: usize,
    /// A profile from the middle of the rule's largest block, to show what that block holds.
    example: Option<ProfileId>,
}

impl Blocking {
    pub fn measure(candidates: Candidates, edges: &[Edge], rules: &Rules) -> Self {
        let begin = |(rule, report): (usize, &RuleReport)| {
            let largest = candidates.largest_block(rule);
            let example = (largest.len() > 1).then(|| largest[largest.len() / 2]);
            Yield { report: report.clone(), example, ..Yield::default() }
        };
        let mut yields: Vec<Yield> = candidates.reports.iter().enumerate().map(begin).collect();
        let profiles = candidates.population.profiles();
        let stride = profiles.div_ceil(MOST_PROFILES).max(1);
        let mut sample = Vec::new();
        let sampled_per_profile = MOST_PROFILES / profiles.div_ceil(stride).max(1);
        for left in ProfileId::all(profiles).step_by(stride) {
            let edges_of_left = &edges[edges.partition_point(|edge| edge.left < left)
                ..edges.partition_point(|edge| edge.left <= left)];
            let partners = candidates.partners_by_rule(left);
            let spread =
                partners.iter().step_by(partners.len().div_ceil(sampled_per_profile).max(1));
            sample.extend(spread.map(|&(right, _)| (left, right)));
            for proposing in partners.chunk_by(|a, b| a.0 == b.0) {
                let edge = edges_of_left.binary_search_by_key(&proposing[0].0, |edge| edge.right);
                let matches = if edge.is_ok_and(|at| rules.is_strong(&edges_of_left[at])) {
                    stride
                } else {
                    0
                };
                for &(_, rule) in proposing {
                    yields[rule].pairs += stride;
                    yields[rule].matches += matches;
                    yields[rule].alone += if proposing.len() == 1 { matches } else { 0 };
                }
            }
        }
        Self { yields, is_estimated: stride > 1, sample }
    }

    /// Returns some of the proposed pairs, from all over the input.
    pub fn sample(&self) -> &[Pair] {
        &self.sample
    }

    pub fn reports(&self) -> Vec<RuleReport> {
        self.yields.iter().map(|rule| rule.report.clone()).collect()
    }
}

pub(super) struct Section {
    /// The heading of each of a line's figures.
    pub headings: [&'static str; 5],
    pub rules: Vec<Line>,
    pub note: &'static str,
}

pub(super) struct Line {
    pub name: String,
    pub figures: [String; 5],
    pub example: Vec<String>,
}

impl Section {
    pub fn of(blocking: &Blocking, findings: &Findings, wording: &Wording) -> Result<Self> {
        let line = |(position, (found, rule)): (usize, (&Yield, &Rule))| {
            let Yield { report, pairs, matches, alone, example } = found;
            let row = example.filter(|_| !wording.hides).map(|profile| findings.row_of(profile));
            let value = |(column, row): (&str, RecordId)| {
                Ok(Detail::LABEL
                    .show(findings.table.texts_at(column, &[row])?.get(0).unwrap_or("")))
            };
            let cut = numbers::percent(
                report.pairs_lost as f64,
                (report.pairs + report.pairs_lost) as f64,
            );
            let [pairs, matches, alone, largest] =
                [*pairs, *matches, *alone, report.largest_block].map(numbers::count);
            let example = rule
                .columns()
                .into_iter()
                .zip(row.into_iter().cycle())
                .map(value)
                .collect::<Result<_>>()?;
            Ok(Line {
                name: wording.numbered("rule", position, &report.rule),
                figures: [pairs, matches, alone, cut, largest],
                example,
            })
        };
        Ok(Self {
            headings: ["Pairs", "Matches", "By it alone", "Pairs cut", "Largest block"],
            rules: blocking
                .yields
                .iter()
                .zip(&findings.config.blocking)
                .enumerate()
                .map(line)
                .collect::<Result<_>>()?,
            note: if blocking.is_estimated { "They are estimated from a sample." } else { "" },
        })
    }
}
