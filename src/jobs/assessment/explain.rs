//! Explains a pair of records, in a run that is still in memory or in one that was saved.

use std::path::Path;

use crate::Result;
use crate::assess::explain::{Blocking, Explanation};
use crate::jobs::pipeline::{Extent, Outcome, SavedRun, Scores};

/// For a run with at least this many records, only the clusters of the two records are opened,
/// because opening the whole run to explain one pair would take too long.
const FEWEST_FOR_EXCERPT: usize = 200_000;

impl SavedRun {
    /// Explains any two records, each written as `ID` or `SOURCE:ID`.
    pub fn explain(&self, a: &str, b: &str) -> Result<Explanation> {
        self.explain_within(Extent::Whole, a, b)
    }

    /// Opens the run in `folder` and explains one pair. Only an excerpt of a large run is opened,
    /// so the explanation then does not say which blocking rules proposed the pair.
    pub(crate) fn explain_in(folder: &Path, a: &str, b: &str) -> Result<Explanation> {
        let (run, extent) = Self::open_around(folder, &[a, b], FEWEST_FOR_EXCERPT)?;
        run.explain_within(extent, a, b)
    }

    pub(crate) fn explain_within(&self, extent: Extent, a: &str, b: &str) -> Result<Explanation> {
        let blocking = blocking_of(&self.data.manifest.scores, extent);
        self.study(|findings| Explanation::of(findings, blocking, a, b))
    }
}

impl Outcome {
    /// Explains any two records, as [`SavedRun::explain`] does.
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
    pub fn explain(&self, a: &str, b: &str) -> Result<Explanation> {
        let blocking = blocking_of(self.scores(), Extent::Whole);
        self.study(|findings| Explanation::of(findings, blocking, a, b))
    }
}

fn blocking_of(&Scores { floor, is_screened, .. }: &Scores, extent: Extent) -> Blocking {
    Blocking { is_repeated: matches!(extent, Extent::Whole), floor, is_screened }
}
