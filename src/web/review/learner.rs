//! Keeps the model of a review up to date with its answers, so that the page shows the clusters and
//! asks the questions that the next run would.

use foldhash::HashSet;

use crate::assess::findings::{Findings, Pupil, Taught};
use crate::base::numbers::counted;
use crate::resolve::labels::{Label, Resolution};

pub(super) struct Learner<'a> {
    run: Findings<'a>,
    /// The probability from which the run kept pairs, or `None` if its next run will learn nothing.
    floor: Option<f64>,
    pupil: Option<Pupil>,
    /// What the latest lesson taught. It is `None` while the run's own model is up to date.
    taught: Option<Taught<'a>>,
    /// A sentence on what that lesson changed.
    pub effect: Option<String>,
}

impl<'a> Learner<'a> {
    pub fn new(run: Findings<'a>, floor: Option<f64>) -> Self {
        Self { run, floor, pupil: None, taught: None, effect: None }
    }

    /// Returns the run's findings as of the latest lesson.
    pub fn findings(&self) -> Findings<'_> {
        self.taught.as_ref().map_or(self.run, |taught| self.run.as_taught(taught))
    }

    /// Learns from `decisions`, unless too few have changed since the last lesson.
    pub fn follow(&mut self, decisions: &[Label]) {
        let run = self.run;
        let wanted = Resolution::of(decisions, |row| run.profile_of[row]).constraints;
        let changes_since = |findings: Findings| {
            let [known, wanted] =
                [&findings.rules.constraints, &wanted].map(|all| HashSet::from_iter(all.iter()));
            known.symmetric_difference(&wanted).count()
        };
        let Some(floor) = self.floor.filter(|_| changes_since(run) > 0) else {
            (self.taught, self.effect) = (None, None);
            return;
        };
        let changes = changes_since(self.findings());
        // The run has blocked these very profiles, so that cannot fail now.
        self.pupil = self.pupil.take().or_else(|| Pupil::of(&run, floor).ok());
        let Some(pupil) = &self.pupil else { return };
        if self.taught.is_none() || changes >= pupil.answers_per_lesson() {
            let taught = pupil.learn(&run, decisions);
            let obeyed = run.amend(decisions);
            self.effect = effect(&run.under(&obeyed), &run.as_taught(&taught));
            self.taught = Some(taught);
        }
    }
}

/// Says how the clusters after learning differ from those that merely obey the same decisions.
fn effect(obeyed: &Findings, taught: &Findings) -> Option<String> {
    let [made, undone] = [taught.joins_missing_from(obeyed), obeyed.joins_missing_from(taught)];
    (made + undone > 0).then(|| {
        format!(
            "Beyond their own pairs, the new answers make {} and undo {undone}.",
            counted(made, "further merge")
        )
    })
}
