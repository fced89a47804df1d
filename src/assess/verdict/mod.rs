//! Gives every run a verdict of good, check or poor, so that a user without labels learns when a
//! result should not be trusted.
//!
//! Each check measures one way in which runs go wrong. Most read and clean a sample of the records
//! afresh, so they do not rely on the config or the model that they judge, and they cost the same
//! for an input of any size.

mod check;
mod identifiers;
mod likeness;
mod merges;
mod misses;
mod names;
mod reading;
mod sample;
mod scores;

use serde::{Deserialize, Serialize};

pub use check::{Check, Verdict};
pub(crate) use check::{Limits, Share};
pub(crate) use misses::unlinked;
use sample::Sample;

use crate::assess::findings::Findings;
use crate::score::model::Convergence;
use crate::{Error, Result};

/// The checks that applied to a run, the worst first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Checks(pub Vec<Check>);

impl Checks {
    pub fn of(findings: &Findings, em: Option<&Convergence>) -> Result<Self> {
        if findings.table.len() == 0 {
            return Ok(Self::without_records("there are no records"));
        }
        if findings.is_link() && findings.table.sources.iter().any(|source| source.rows.is_empty())
        {
            return Ok(Self::without_records("one of the two inputs has no records"));
        }
        let sample = &Sample::draw(findings)?;
        if findings.config.exact.alone {
            // The other checks judge names, details and scores, none of which such a run goes by.
            let checks = [
                merges::collapse(sample),
                identifiers::conflicts(sample),
                misses::sources(findings),
            ];
            return Ok(Self::from_iter(checks));
        }
        Ok(Self::from_iter([
            reading::subject(sample)?,
            reading::identifiers(sample)?,
            merges::unrelated_names(sample),
            merges::unsupported_merges(sample),
            merges::collapse(sample),
            identifiers::conflicts(sample),
            identifiers::prediction(sample),
            names::nameless(findings),
            names::numbered(sample),
            names::misplaced(sample)?,
            misses::sources(findings),
            misses::look_alikes_apart(sample),
            misses::blocking(sample),
            scores::near_threshold(findings),
            scores::threshold(findings),
            scores::training(findings, em),
        ]))
    }

    /// Returns the poor verdict for an input without records. An export that failed often leaves
    /// only a header, on which none of the usual checks can measure anything.
    pub fn without_records(evidence: &str) -> Self {
        let check = Check {
            name: "records".into(),
            result: Verdict::Poor,
            value: 1.0,
            evidence: evidence.into(),
            next: None,
        };
        Self(vec![check.then(|| "see that the input is the right file, and whole".into())])
    }

    pub fn verdict(&self) -> Verdict {
        self.0.iter().map(|check| check.result).max().unwrap_or_default()
    }

    pub fn failed(&self) -> impl Iterator<Item = &Check> {
        self.0.iter().filter(|check| check.result != Verdict::Good)
    }

    /// Replaces the advice of every failed check with `next`.
    pub fn with_next(self, next: &str) -> Self {
        Self(self.0.into_iter().map(|check| check.then(|| next.into())).collect())
    }

    /// Fails with the evidence if the verdict is poor, as a job with `--strict` must.
    pub fn refuse_if_poor(&self) -> Result<()> {
        if self.verdict() != Verdict::Poor {
            return Ok(());
        }
        let poor = self.0.iter().filter(|check| check.result == Verdict::Poor);
        let evidence = String::from_iter(poor.map(|check| format!("\n  {}", check.evidence)));
        Err(Error::input(format!(
            "the verdict is poor, so nothing was written or changed{evidence}"
        ))
        .mend("run it without --strict into another folder, which gives the next step for each"))
    }
}

impl FromIterator<Option<Check>> for Checks {
    fn from_iter<I: IntoIterator<Item = Option<Check>>>(checks: I) -> Self {
        let mut checks = Vec::from_iter(checks.into_iter().flatten());
        checks.sort_by_key(|check| std::cmp::Reverse(check.result));
        Self(checks)
    }
}
