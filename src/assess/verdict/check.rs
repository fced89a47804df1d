//! The building blocks of a verdict. Most checks count the share of cases that show a fault, and
//! compare that share with two limits.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::numbers;

/// How far a run can be trusted, judged from its records alone, without any labels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// No check found a fault. Only an audit can say how accurate the run is.
    #[default]
    Good,
    /// Something needs a look.
    Check,
    /// Much of the result is probably wrong.
    Poor,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Good => "good",
            Self::Check => "check",
            Self::Poor => "poor",
        })
    }
}

/// One of the measures behind a [`Verdict`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Check {
    /// The name of the fault that the check looks for, such as `unrelated_names`.
    pub name: String,
    /// The result of this check. The run's verdict is the worst result among its checks.
    pub result: Verdict,
    /// The share of cases that show the fault.
    pub value: f64,
    /// A sentence that says what the check found. It quotes no values from the input.
    pub evidence: String,
    /// What the user should do next, or `None` if the result is good. `DIR` in the text stands for
    /// the run's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

impl Check {
    /// Sets the advice on what to do next, if the check failed.
    pub(crate) fn then(self, next: impl FnOnce() -> String) -> Self {
        Self { next: (self.result != Verdict::Good).then(next), ..self }
    }

    /// Softens a result of `Poor` to `Check` unless `is_conclusive`. This is for evidence that may
    /// have an innocent explanation.
    pub(crate) fn poor_only_if(self, is_conclusive: bool) -> Self {
        Self {
            result: if is_conclusive { self.result } else { self.result.min(Verdict::Check) },
            ..self
        }
    }
}

/// The shares of faulty cases above which a check's result is `Check`, and above which it is
/// `Poor`.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub check: f64,
    pub poor: f64,
}

/// A count of the cases that show a fault (`part`) among all the cases looked at (`whole`).
#[derive(Clone, Copy, Default)]
pub(crate) struct Share {
    pub part: usize,
    pub whole: usize,
}

impl Share {
    pub fn value(self) -> f64 {
        self.part as f64 / self.whole.max(1) as f64
    }

    /// Returns the low end of Wilson's 95% interval for the share. Checks compare this with their
    /// limits, so that a handful of cases cannot fail a run.
    fn at_least(self) -> f64 {
        const Z: f64 = 1.96;
        let [part, whole] = [self.part, self.whole].map(|count| count as f64);
        let spread = Z * (part * (1.0 - self.value()) + Z * Z / 4.0).sqrt();
        (part + Z * Z / 2.0 - spread) / (whole + Z * Z)
    }

    /// Compares the share with its limits, or returns `None` if there were no cases. `what`
    /// completes the evidence, as in "40% of {what} (2 of 5)".
    pub fn check(self, name: &str, limits: Limits, what: &str) -> Option<Check> {
        let result = match self.at_least() {
            least if least > limits.poor => Verdict::Poor,
            least if least > limits.check => Verdict::Check,
            _ => Verdict::Good,
        };
        let percent = numbers::percent(self.part as f64, self.whole as f64);
        let [part, whole] = [self.part, self.whole].map(numbers::count);
        (self.whole > 0).then(|| Check {
            name: name.into(),
            result,
            value: self.value(),
            evidence: format!("{percent} of {what} ({part} of {whole})"),
            next: None,
        })
    }
}

impl FromIterator<bool> for Share {
    fn from_iter<I: IntoIterator<Item = bool>>(cases: I) -> Self {
        let add = |share: Self, is_faulty| Self {
            part: share.part + usize::from(is_faulty),
            whole: share.whole + 1,
        };
        cases.into_iter().fold(Self::default(), add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_share_fails_worse_as_its_cases_grow() {
        let limits = Limits { check: 0.25, poor: 0.5 };
        let result = |whole: usize| {
            Share { part: 2 * whole / 3, whole }.check("", limits, "").map(|check| check.result)
        };
        assert_eq!(
            [0, 3, 9, 90].map(result),
            [None, Some(Verdict::Good), Some(Verdict::Check), Some(Verdict::Poor)]
        );
    }
}
