//! Takes two records of a run, and gives why they are, or are not, in one cluster.
//!
//! An [`Explanation`] is only data. Its weight is the one that the run's matcher gives the pair.

mod reasons;
mod render;

use std::path::Path;

use reasons::Blocking;

use crate::assess::findings::{Detail, Findings, Sheet};
use crate::io::table::Directory;
use crate::jobs::pipeline::Extent;
use crate::score::matcher::Waterfall;
use crate::{Error, Outcome, Result, SavedRun};

/// Two records, their evidence and their fate. It displays as text for a terminal, and serialises
/// as `onefold explain --json` prints it.
///
/// ```
/// # use onefold::{Input, Job};
/// # let firms = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/registry/records.jsonl");
/// let outcome = Job::dedupe([Input::path(firms)]).run()?;
/// let explanation = outcome.explain("212", "831")?;
/// assert!(explanation.to_string().contains("Match weight"));
///
/// let data = serde_json::to_value(&explanation)?;
/// assert_eq!(data["steps"][0]["name"], "prior");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Explanation {
    /// The log2 odds that the two match.
    pub match_weight: f64,
    /// Whether they ended in one cluster.
    pub same_cluster: bool,
    sheet: Sheet,
    waterfall: Waterfall,
    reasons: Vec<String>,
}

/// From this many records, opening a whole run for one pair takes too long.
const FEWEST_FOR_EXCERPT: usize = 200_000;

impl SavedRun {
    /// Explains any two records, each written as `ID` or `SOURCE:ID`.
    pub fn explain(&self, a: &str, b: &str) -> Result<Explanation> {
        self.explain_within(Extent::Whole, a, b)
    }

    /// The same for one pair alone. Of a large run it does not say which rules proposed them.
    pub(crate) fn explain_in(folder: &Path, a: &str, b: &str) -> Result<Explanation> {
        let (run, extent) = Self::open_around(folder, &[a, b], FEWEST_FOR_EXCERPT)?;
        run.explain_within(extent, a, b)
    }

    pub(crate) fn explain_within(&self, extent: Extent, a: &str, b: &str) -> Result<Explanation> {
        let blocking = match extent {
            Extent::Whole => Blocking::Repeated,
            Extent::Excerpt => Blocking::KeptFrom(self.floor()),
        };
        self.study(|findings| Explanation::of(findings, blocking, a, b))
    }
}

impl Outcome {
    /// Explains any two records, as [`SavedRun::explain`] does.
    pub fn explain(&self, a: &str, b: &str) -> Result<Explanation> {
        self.study(|findings| Explanation::of(findings, Blocking::Repeated, a, b))
    }
}

impl Explanation {
    fn of(findings: &Findings, blocking: Blocking, a: &str, b: &str) -> Result<Self> {
        let directory = Directory::for_ids(findings.table, &[a, b])?;
        let rows = [directory.find(None, a)?, directory.find(None, b)?];
        if rows[0] == rows[1] {
            return Err(Error::call("both are the same record").mend("name two different records"));
        }
        let [a, b] = rows.map(|row| findings.profile_of[row]);
        let waterfall = findings.waterfall(a, b);
        let same_cluster = findings.entities.of_row[rows[0]] == findings.entities.of_row[rows[1]];
        let reasons = reasons::of(findings, blocking, rows, waterfall.probability())?;
        Ok(Self::new(findings.sheet(&rows, Detail::TERMINAL)?, waterfall, same_cluster, reasons))
    }

    pub(crate) fn new(
        sheet: Sheet,
        waterfall: Waterfall,
        same_cluster: bool,
        reasons: Vec<String>,
    ) -> Self {
        Self { match_weight: waterfall.weight, same_cluster, sheet, waterfall, reasons }
    }
}
