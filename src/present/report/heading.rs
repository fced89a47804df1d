//! What every report opens with: where it came from, the verdict, the warnings and the counts.

use crate::Check;
use crate::assess::verdict::Checks;
use crate::base::clock;
use crate::base::numbers;

pub(crate) struct Heading {
    pub sources: String,
    /// The release and the time.
    pub made: String,
    pub command: Option<String>,
    pub verdict: crate::Verdict,
    pub failed: Vec<Check>,
    pub passed: Vec<Check>,
    pub warnings: Vec<String>,
    pub figures: Vec<(&'static str, String)>,
}

impl Heading {
    /// It has no sources, command or figures yet.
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

fn shown(warnings: &[String], hides_values: bool) -> Vec<String> {
    const MOST_SHOWN: usize = 20;
    let (shown, rest) =
        warnings.split_at(if hides_values { 0 } else { warnings.len().min(MOST_SHOWN) });
    let why = if hides_values { "that may quote records" } else { "more" };
    let pointer = (!rest.is_empty())
        .then(|| format!("summary.json has {} {why}.", numbers::counted(rest.len(), "warning")));
    shown.iter().cloned().chain(pointer).collect()
}
