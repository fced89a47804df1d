//! The queue of a calibration or an audit. It asks about a fixed sample of pairs, and hides what
//! the run concluded so that the answers are not biased.

use foldhash::HashSet;
use polars::prelude::DataFrame;

use super::{Question, Queue};
use crate::Result;
use crate::assess::audit::AuditSample;
use crate::assess::findings::{Detail, Findings};
use crate::base::ids::{RecordPair, ordered};
use crate::resolve::labels::Label;

pub(super) struct SampleQueue<'a> {
    findings: Findings<'a>,
    audit: Option<AuditSample>,
    pairs: Vec<RecordPair>,
    open: Vec<RecordPair>,
}

impl<'a> SampleQueue<'a> {
    pub fn new(findings: Findings<'a>, pairs: Vec<RecordPair>, audit: Option<AuditSample>) -> Self {
        Self { findings, audit, open: pairs.clone(), pairs }
    }
}

impl Queue for SampleQueue<'_> {
    fn follow(&mut self, decisions: &[Label]) {
        let decided: HashSet<_> = decisions.iter().map(|label| label.pair()).collect();
        self.open = self
            .pairs
            .iter()
            .copied()
            .filter(|&(a, b)| !decided.contains(&ordered(a, b)))
            .collect();
    }

    fn open(&self) -> &[RecordPair] {
        &self.open
    }

    fn news(&self) -> Box<dyn Fn(Label) -> bool + '_> {
        Box::new(|label| self.admits(label.rows))
    }

    fn admits(&self, (a, b): RecordPair) -> bool {
        self.pairs.contains(&(a, b)) || self.pairs.contains(&(b, a))
    }

    fn captions(&self, (a, b): RecordPair) -> Result<Vec<String>> {
        self.findings.captions(&[a, b])
    }

    fn question(&self, (a, b): RecordPair) -> Result<Question> {
        Ok(Question { sheet: self.findings.sheet(&[a, b], Detail::FULL)?, grounds: None })
    }

    fn questions(&self, pairs: &[RecordPair]) -> Result<DataFrame> {
        match &self.audit {
            Some(audit) => audit.questions(&self.findings, pairs),
            None => self.findings.questions(pairs),
        }
    }
}
