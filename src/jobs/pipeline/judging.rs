//! Gives a dedupe or a link the answers of its judge, and those that earlier runs have kept.
//!
//! Questions are chosen from a first match that knows only people's decisions. The result is then
//! matched afresh with the answers, exactly as a later run will match it.

use super::matching::Matching;
use super::progress::Stages;
use super::scoring::floor_of;
use crate::Result;
use crate::assess::judge::{AnswersFile, ClusterCase, Exhibits, Hearing};

impl Matching<'_> {
    pub(super) fn with_judge(mut self, stages: &mut Stages) -> Result<Self> {
        let Self { job, table, curation, decisions, .. } = self;
        let judge = job.judge.as_ref();
        let file = AnswersFile::of(judge, job.earlier.as_ref(), &table.files)?;
        let answers = file.read()?;
        if judge.is_none() && answers.is_empty() {
            return Ok(self);
        }
        let mut hearing = Hearing::new(judge, Exhibits::of(table, &self.config)?, answers);
        if hearing.allowance() > 0 {
            let first = Matching {
                job,
                table,
                config: self.config.clone(),
                curation,
                decisions,
                judged: Vec::new(),
                hearing: None,
                frequencies: None,
                vectors: self.vectors,
            };
            let mut judging = Stages::new(stages.listener);
            let (matched, held) = first.run(stages, |findings| {
                judging.run_counting("judge", hearing.allowance(), |advance| {
                    let case = ClusterCase::new(findings, decisions, floor_of(findings.config))?;
                    hearing.hold(&case, &mut |answers| file.add(answers), advance)
                })
            })?;
            held?;
            stages.seconds.extend(judging.seconds);
            self.vectors = matched.data.vectors;
        }
        let (summary, mut warnings) = hearing.summary();
        warnings.extend(file.warning(summary.asked));
        Ok(Self { judged: hearing.standing()?, hearing: Some((summary, warnings)), ..self })
    }
}
