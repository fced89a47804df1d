//! Questions a judge in rounds, until its allowance is spent, nothing is left to ask, it fails its
//! checks or the service fails. None of those stops the run, which goes on with the answers so far.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::chat::{Chat, Reply};
use super::trust::{Belief, Trust};
use super::{Answer, Exhibits, Judge, JudgeSummary, standing};
use crate::base::ids::RecordPair;
use crate::base::numbers::counted;
use crate::base::{clock, seeded};
use crate::resolve::labels::Judged;
use crate::{Error, Result};

const ROUND: usize = 25;
/// How many of a round's questions are checks, before and after the judge is believed.
const CHECKS_AT_FIRST: usize = 10;
const CHECKS_LATER: usize = 1;
/// How many sure pairs of each kind a [`Case`] should find.
pub(crate) const SURE_PAIRS: usize = 100;

/// A run's results, as far as they are needed to choose questions.
pub(crate) trait Case {
    /// Returns the pairs that are worth asking about once these answers are obeyed, the best first.
    fn questions(&self, judged: Vec<Judged>) -> Vec<RecordPair>;

    /// Returns pairs that are surely the same, and pairs that are surely different.
    fn sure_pairs(&self, seed: u64) -> [Vec<RecordPair>; 2];
}

pub(crate) struct Hearing<'a> {
    judge: Option<&'a Judge>,
    exhibits: Exhibits<'a>,
    edition: String,
    /// Every kept answer, oldest first.
    answers: Vec<Answer>,
    asked: usize,
    failure: Option<Error>,
}

struct Question {
    rows: RecordPair,
    digest: String,
    expected: Option<bool>,
}

impl<'a> Hearing<'a> {
    pub fn new(judge: Option<&'a Judge>, exhibits: Exhibits<'a>, answers: Vec<Answer>) -> Self {
        Self { judge, edition: exhibits.edition(), exhibits, answers, asked: 0, failure: None }
    }

    /// Returns how many more questions the judge may be asked.
    pub fn allowance(&self) -> usize {
        let judge = self.judge.filter(|_| self.trust().belief != Belief::Dismissed);
        judge.map_or(0, |judge| judge.questions.saturating_sub(self.sitting().count()))
    }

    /// Asks the questions. `keep` is given each round's answers, and none before the first round.
    /// `advance` is called for each answer.
    pub fn hold(
        &mut self,
        case: &impl Case,
        keep: &mut dyn FnMut(&[Answer]) -> Result<()>,
        advance: &(dyn Fn(usize) + Sync),
    ) -> Result<()> {
        let Some(judge) = self.judge else { return Ok(()) };
        let chat = Chat::new(judge);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(judge.concurrency).build();
        let pool = pool.map_err(Error::internal)?;
        let checks = self.checks(case);
        let mut has_begun = false;
        while self.failure.is_none() && self.allowance() > 0 {
            let round = self.next_round(case, &checks)?;
            if round.is_empty() {
                break;
            }
            if !std::mem::replace(&mut has_begun, true) {
                keep(&[])?;
                (judge.notify)(&self.notice(judge));
            }
            let known = self.answers.len();
            pool.install(|| self.ask(judge, &chat, round, advance))?;
            keep(&self.answers[known..])?;
        }
        Ok(())
    }

    pub fn standing(&self) -> Result<Vec<Judged>> {
        standing(&self.answers, &self.exhibits)
    }

    /// Returns the counts, of which `obeyed` is left for the caller, and any warnings.
    pub fn summary(&self) -> (JudgeSummary, Vec<String>) {
        let trust = self.trust();
        let believed = (trust.checks > 0).then_some(trust.belief == Belief::Believed);
        let (checks, checks_failed) = (trust.checks, trust.failed);
        let failure = self.failure.as_ref().map(|error| {
            let error = error.to_string().replace("\n  help: ", "; ");
            format!("the judge failed, so the run has only its answers so far: {error}")
        });
        let next = match trust.belief {
            Belief::Believed => None,
            _ if self.sitting().next().is_none() => None,
            Belief::Dismissed => Some("try a stronger model"),
            Belief::Unproven if failure.is_some() => Some("run the job again to go on"),
            Belief::Unproven if self.allowance() == 0 => Some("raise --questions to go on"),
            Belief::Unproven => Some("these records have too few such pairs to tell"),
        };
        let disbelief = next.map(|next| {
            format!(
                "the judge is not believed, so its answers are not used: it was right on {} of {} \
                 whose answer is sure, and wrong on {checks_failed}; {next}",
                trust.passed(),
                counted(checks, "pair")
            )
        });
        let summary =
            JudgeSummary { asked: self.asked, obeyed: 0, checks, checks_failed, believed };
        (summary, failure.into_iter().chain(disbelief).collect())
    }

    /// Returns the present judge's answers, about whichever records.
    fn own_answers(&self) -> impl Iterator<Item = &Answer> {
        let reviewer = self.judge.map(Judge::reviewer);
        self.answers.iter().filter(move |answer| Some(&answer.reviewer) == reviewer.as_ref())
    }

    /// Returns the present judge's answers about the records as they are now.
    fn sitting(&self) -> impl Iterator<Item = &Answer> {
        self.own_answers().filter(|answer| answer.edition == self.edition)
    }

    fn trust(&self) -> Trust {
        Trust::of(self.sitting())
    }

    fn notice(&self, judge: &Judge) -> String {
        let columns = self.exhibits.columns.iter().map(|(name, _)| format!("{name:?}"));
        format!(
            "Sending up to {} of records to {} at {}, with only these columns: {}",
            counted(self.allowance(), "pair"),
            judge.model,
            judge.url,
            Vec::from_iter(columns).join(", ")
        )
    }

    /// Lists the checks, whose answers are "same" and "different" by turns.
    fn checks(&self, case: &impl Case) -> Vec<(RecordPair, bool)> {
        let seed = seeded::hash_text(&self.edition);
        let [mut same, different] = case.sure_pairs(seed);
        // A small file may have too few sure matches. A record is surely the same as itself.
        same.extend(different.iter().flat_map(|&(a, b)| [(a, a), (b, b)]));
        let [same, different] = [same, different].map(|mut pairs| {
            let mut seen = HashSet::default();
            pairs.retain(|&rows| seen.insert(self.exhibits.question(rows)));
            pairs
        });
        let both = same.into_iter().zip(different);
        both.flat_map(|(same, different)| [(same, true), (different, false)]).collect()
    }

    fn next_round(&self, case: &impl Case, checks: &[(RecordPair, bool)]) -> Result<Vec<Question>> {
        let is_believed = self.trust().belief == Belief::Believed;
        let mut taken = HashSet::from_iter(self.sitting().map(|answer| answer.question.clone()));
        let mut question = |rows, expected| {
            let digest = self.exhibits.question(rows);
            taken.insert(digest.clone()).then_some(Question { rows, digest, expected })
        };
        let wanted = if is_believed { CHECKS_LATER } else { CHECKS_AT_FIRST };
        let checks = checks.iter().filter_map(|&(rows, is_same)| question(rows, Some(is_same)));
        let mut round = Vec::from_iter(checks.take(wanted));
        let checks = round.len();
        if checks == 0 && !is_believed {
            return Ok(round);
        }

        // A pair that the judge passed on before would otherwise use up the allowance of every run.
        let unsure = self.own_answers().filter(|answer| answer.is_same.is_none());
        let unsure = HashSet::from_iter(unsure.map(|answer| &answer.question));
        let open =
            case.questions(self.standing()?).into_iter().filter_map(|rows| question(rows, None));
        round.extend(open.filter(|open| !unsure.contains(&open.digest)).take(ROUND - checks));
        let awaits_belief = !is_believed && self.sitting().any(|answer| answer.expected.is_none());
        let is_worthwhile = round.len() > checks || awaits_belief;
        round.truncate(if is_worthwhile { self.allowance() } else { 0 });
        Ok(round)
    }

    /// Gets a round's answers, and adds them to those that are kept.
    fn ask(
        &mut self,
        judge: &Judge,
        chat: &Chat,
        round: Vec<Question>,
        advance: &(dyn Fn(usize) + Sync),
    ) -> Result<()> {
        let earlier =
            HashMap::from_iter(self.own_answers().map(|answer| (&answer.question, answer)));
        let (failure, asked) = (OnceLock::new(), AtomicUsize::new(0));
        let reply_to = |question: &Question| {
            advance(1);
            if let Some(Answer { is_same, reason, .. }) = earlier.get(&question.digest) {
                return Some(Reply::Labelled { is_same: *is_same, reason: reason.clone() });
            } else if failure.get().is_some() {
                return None;
            }
            asked.fetch_add(1, Relaxed);
            chat.ask(&self.exhibits, question.rows).map_err(|error| failure.set(error)).ok()
        };
        let replies: Vec<_> = round.par_iter().with_max_len(1).map(reply_to).collect();
        self.asked += asked.into_inner();
        self.failure = failure.into_inner();

        // A few unusable replies are kept as "unsure", so that they are not asked for again. If most
        // are unusable the fault is the service's, and a later run should try them afresh.
        let unusable = replies.iter().filter(|reply| matches!(reply, Some(Reply::Unusable(_))));
        let is_broken = 2 * unusable.count() > replies.iter().flatten().count();
        for (question, reply) in round.into_iter().zip(replies) {
            let (is_same, reason) = match reply {
                None => continue,
                Some(Reply::Labelled { is_same, reason }) => (is_same, reason),
                Some(Reply::Unusable(error)) if is_broken => {
                    self.failure.get_or_insert(error);
                    continue;
                }
                Some(Reply::Unusable(error)) => (None, error.problem().into()),
            };
            let names = self.exhibits.table.record_names(&[question.rows.0, question.rows.1])?;
            self.answers.push(Answer {
                records: [0, 1].map(|side| [names[side].source.clone(), names[side].id.clone()]),
                is_same,
                reason,
                reviewer: judge.reviewer(),
                asked_at: clock::spelt(clock::now()),
                expected: question.expected,
                question: question.digest,
                edition: self.edition.clone(),
            });
        }
        self.failure = self.failure.take().map(|error| error.at(&chat.service.url));
        Ok(())
    }
}
