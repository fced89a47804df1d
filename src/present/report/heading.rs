//! The heading that every report opens with: where the data came from, the verdict, the warnings
//! and the main counts.

use crate::Check;
use crate::assess::verdict::Checks;
use crate::base::clock;
use crate::base::numbers;

pub(crate) struct Heading {
    pub sources: String,
    /// The release of onefold that made the report, and when it did so.
    pub made: String,
    pub command: Option<String>,
    pub verdict: crate::Verdict,
    pub failed: Vec<Check>,
    pub passed: Vec<Check>,
    pub warnings: Vec<String>,
    pub figures: Vec<(&'static str, String)>,
}

impl Heading {
    /// Makes a heading with the verdict and the warnings. The caller fills in the sources, the
    /// command and the figures.
    pub fn new(checks: &Checks, warnings: &[String], hides_values: bool) -> Self {
        let checks = if hides_values {
            checks.clone().with_next("see summary.json")
        } else {
            checks.clone()
        };
        let verdict = checks.verdict();
        let (failed, passed) = checks.0.into_iter().partition(|check| check.next.is_some());
        Self {
            sources: String::new(),
            made: format!(
                "onefold {} at {}",
                env!("CARGO_PKG_VERSION"),
                clock::spelt(clock::now())
            ),
            command: None,
            verdict,
            failed,
            passed,
            warnings: shown(warnings, hides_values),
            figures: Vec::new(),
        }
    }
}

/// Returns the warnings to print in the report, with a pointer to `summary.json` for any that are
/// left out. If values are hidden, all are left out, because a warning may quote a record.
fn shown(warnings: &[String], hides_values: bool) -> Vec<String> {
    const MOST_SHOWN: usize = 20;
    let (shown, rest) =
        warnings.split_at(if hides_values { 0 } else { warnings.len().min(MOST_SHOWN) });
    let why = if hides_values { "that may quote records" } else { "more" };
    let pointer = (!rest.is_empty())
        .then(|| format!("summary.json has {} {why}.", numbers::counted(rest.len(), "warning")));
    shown.iter().cloned().chain(pointer).collect()
}
