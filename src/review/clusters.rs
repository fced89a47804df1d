//! Takes a run's findings, and gives the pairs of its clusters that a person is asked about.

use indexmap::IndexSet;
use polars::prelude::DataFrame;

use super::{Question, Queue, Reviewed, calibration};
use crate::findings::{Detail, Findings};
use crate::ids::{Pair, RecordId, RecordPair};
use crate::labels::{DecisionStorage, Label, Resolution};
use crate::pages::{WaterfallChart, numbers};
use crate::table::Table;
use crate::{Result, SavedRun};

impl Reviewed for SavedRun {
    fn storage(&self) -> Option<&dyn DecisionStorage> {
        Some(&*self.storage)
    }

    fn table(&self) -> &Table {
        &self.table
    }

    fn with_queue(
        &self,
        calibrate: bool,
        work: &mut dyn FnMut(&dyn Queue) -> Result<()>,
    ) -> Result<()> {
        self.study(|findings| {
            let profiles: Vec<Pair> = match calibrate {
                true => calibration::draw_pairs(findings)?,
                false => findings.queue().iter().map(|entry| entry.strongest.ends()).collect(),
            };
            let rows = profiles.into_iter().map(|(a, b)| (findings.row_of(a), findings.row_of(b)));
            work(&ClusterQueue {
                findings: *findings,
                pairs: rows.collect(),
                is_calibration: calibrate,
            })
        })
    }
}

struct ClusterQueue<'a> {
    findings: Findings<'a>,
    pairs: Vec<RecordPair>,
    is_calibration: bool,
}

impl Queue for ClusterQueue<'_> {
    fn pairs(&self) -> &[RecordPair] {
        &self.pairs
    }

    /// A pair of the queue stands for its two clusters, so decisions on any of their records settle
    /// it.
    fn settled_by<'s>(&'s self, decisions: &[Label]) -> Box<dyn Fn(RecordPair) -> bool + 's> {
        let node = |row: RecordId| {
            if self.is_calibration { row.0 } else { self.findings.entities.of_row[row].0 }
        };
        let resolution = Resolution::of(decisions, node);
        Box::new(move |(a, b)| resolution.settles(node(a), node(b)))
    }

    fn questions(&self, pairs: &[RecordPair]) -> Result<DataFrame> {
        self.findings.questions(pairs)
    }

    fn question(&self, (a, b): RecordPair) -> Result<Question> {
        let findings = &self.findings;
        let [left, right] = [a, b].map(|row| findings.profile_of[row]);
        let waterfall = findings.waterfall(left, right);
        let [first, second] = [a, b].map(|row| {
            let entity = findings.entities.of_row[row];
            format!(
                "{} ({})",
                findings.entities.id(entity),
                numbers::counted(findings.entities.rows[entity].len(), "record")
            )
        });
        let merge = format!("If they are the same, clusters {first} and {second} merge.");
        let stake = match findings.against_rivals(left, right).map(numbers::probability) {
            _ if first == second => format!("Both are in cluster {first}."),
            Some(weighed) => format!(
                "If they are the same, they are paired in place of any other partners. \
                 Against those, the probability is {weighed}."
            ),
            None if findings.rules.one_to_one => {
                "If they are the same, they are paired in place of any other partners.".into()
            }
            None if waterfall.probability() < findings.rules.band(left, right).merge => merge,
            None => merge + " This pair passes the threshold, but its clusters as a whole did not.",
        };
        Ok(Question {
            sheet: findings.sheet(&[a, b], Detail::FULL)?,
            other_names: [other_names(findings, a)?, other_names(findings, b)?],
            stake,
            waterfall: WaterfallChart::of(&waterfall),
        })
    }
}

/// A few other names from a record's cluster, which show whether the record is typical of it.
fn other_names(findings: &Findings, row: RecordId) -> Result<Vec<String>> {
    const MOST_NAMES: usize = 3;
    let rows = &findings.entities.rows[findings.entities.of_row[row]];
    let spread = rows.iter().step_by(rows.len().div_ceil(4 * MOST_NAMES));
    let names: IndexSet<String> = [&row]
        .into_iter()
        .chain(spread)
        .map(|&row| findings.caption(row))
        .collect::<Result<_>>()?;
    Ok(names.into_iter().skip(1).filter(|name| !name.is_empty()).take(MOST_NAMES).collect())
}
