//! Explains why two records of a run are, or are not, in one cluster.
//!
//! An [`Explanation`] shows the records side by side, each comparison's part of the match weight,
//! and what blocking and clustering did with the pair. The weight comes from the run's matcher, so
//! it is the weight that the run used.

mod reasons;
mod text;

pub(crate) use reasons::Blocking;

use crate::assess::findings::{Detail, Findings, Sheet};
use crate::io::table::Directory;
use crate::score::matcher::Waterfall;
use crate::{Error, Result};

/// Why two records are, or are not, in one cluster, as
/// [`Outcome::explain`](crate::Outcome::explain) returns it. It displays as text for a terminal,
/// and serialises as `onefold explain --json` prints it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Explanation {
    /// The log2 odds that the two records match.
    pub match_weight: f64,
    /// Whether the run put the two records in one cluster.
    pub same_cluster: bool,
    pub(crate) sheet: Sheet,
    pub(crate) waterfall: Waterfall,
    pub(crate) reasons: Vec<String>,
}

impl Explanation {
    /// Explains the records named `a` and `b`, each written as `ID` or `SOURCE:ID`.
    pub(crate) fn of(findings: &Findings, blocking: Blocking, a: &str, b: &str) -> Result<Self> {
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

    /// Whether there is any evidence after the prior. A run by exact keys alone weighs nothing.
    pub(crate) fn was_weighed(&self) -> bool {
        self.waterfall.steps.len() > 1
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
