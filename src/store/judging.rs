//! Gives a sync the answers of its judge.
//!
//! A service may take minutes, and the store must not be locked meanwhile. So the sync is first
//! rehearsed and rolled back, the judge is asked about the result, and the real sync then obeys the
//! answers. Those that hold are stored as decisions by a model-labelled reviewer, so that later syncs
//! need no judge to keep to them.

use foldhash::HashSet;

use super::db::tables::DECISIONS;
use super::db::{Action, row};
use super::given::answers;
use super::given::decisions::{self, StoredDecision, StoredDecisions};
use super::given::records::RecordList;
use super::ingest::changes::Tracked;
use super::query::run::load_run;
use super::transaction::Transaction;
use crate::assess::judge::{Answer, ClusterCase, Exhibits, Hearing};
use crate::io::table::RecordName;
use crate::jobs::pipeline::Stages;
use crate::resolve::labels::{Judged, Label, left_open_by};
use crate::{Judge, JudgeSummary, Result, SavedRun};

/// The store as a sync would leave it, held in memory.
pub(super) struct Rehearsal {
    run: SavedRun,
    people: Vec<Label>,
    answers: Vec<Answer>,
}

/// What came of asking the judge.
pub(super) struct Heard {
    new_answers: Vec<Answer>,
    /// Every answer that should hold, new or old, with the names of its two records.
    holding: Vec<(Vec<RecordName>, Judged)>,
    pub summary: JudgeSummary,
    pub warnings: Vec<String>,
}

impl Rehearsal {
    pub fn read(tx: &mut Transaction) -> Result<Self> {
        let config = tx.trained()?.config().clone();
        let records = RecordList::read(tx, None)?.records();
        let people = decisions::by_rows(&people_in(&StoredDecisions::read(tx)?), &records);
        Ok(Self { run: load_run(tx, config)?, people, answers: answers::read(tx)? })
    }

    pub fn hear(self, judge: &Judge, stages: &mut Stages) -> Result<Heard> {
        let Self { run, people, answers } = self;
        let exhibits = Exhibits::of(&run.table, &run.data.manifest.config)?;
        let mut hearing = Hearing::new(Some(judge), exhibits, answers);
        let mut new_answers = Vec::new();
        let mut keep = |answers: &[Answer]| {
            new_answers.extend_from_slice(answers);
            Ok(())
        };
        let judged = stages.run_counting("judge", hearing.allowance(), |advance| {
            run.study(|findings| {
                let case = ClusterCase::new(findings, &people, run.floor())?;
                hearing.hold(&case, &mut keep, advance)?;
                Ok(case.admitted(hearing.standing()?))
            })
        })?;
        let (summary, warnings) = hearing.summary();
        let summary = JudgeSummary { obeyed: judged.len(), ..summary };
        let named =
            |judged: Judged| Ok((run.table.record_names(&[judged.rows.0, judged.rows.1])?, judged));
        let holding = judged.into_iter().map(named).collect::<Result<_>>()?;
        Ok(Heard { new_answers, holding, summary, warnings })
    }
}

fn people_in(stored: &StoredDecisions) -> Vec<Label> {
    let people = stored.0.iter().filter(|decision| !decision.is_model_labelled());
    people.map(|decision| decision.label).collect()
}

/// Brings the model-labelled decisions up to date. With a judge they become what it `heard`. Without
/// one, those on records that have changed are dropped. Either way, people's decisions overrule them.
pub(super) fn update_decisions(
    tx: &mut Transaction,
    stored: &mut StoredDecisions,
    tracked: &Tracked,
    heard: Option<&Heard>,
) -> Result<()> {
    let earlier = || stored.0.iter().filter(|decision| decision.is_model_labelled());
    let mut wanted: Vec<(Label, &str)> = match heard {
        Some(heard) => {
            // Another run may have erased a record while the judge was being asked.
            let directory = RecordList::read(tx, Some(tracked))?.directory(tx);
            let find = |source: &str, id: &str| directory.find(Some(source), id).ok();
            let is_stored = |answer: &&Answer| {
                answer.records.iter().all(|[source, id]| find(source, id).is_some())
            };
            answers::add(tx, &Vec::from_iter(heard.new_answers.iter().filter(is_stored)))?;
            let wanted = heard.holding.iter().filter_map(|(names, judged)| {
                let [a, b] = [0, 1].map(|side| find(&names[side].source, &names[side].id));
                Some((Label { rows: a.zip(b)?, ..judged.label() }, &*judged.reviewer))
            });
            wanted.collect()
        }
        None if earlier().next().is_none() => return Ok(()),
        None => {
            let changed = HashSet::from_iter(tracked.arrivals.iter().map(|arrival| arrival.record));
            let wanted = earlier().map(|decision| (decision.label, &*decision.reviewer));
            wanted
                .filter(|(label, _)| {
                    !changed.contains(&label.rows.0) && !changed.contains(&label.rows.1)
                })
                .collect()
        }
    };
    let mut is_open = left_open_by(&people_in(stored));
    wanted.retain(|&(label, _)| is_open(label));

    let key = |label: Label| (label.pair(), label.is_same);
    let wanted_keys = HashSet::from_iter(wanted.iter().map(|&(label, _)| key(label)));
    let earlier_keys = HashSet::from_iter(earlier().map(|decision| key(decision.label)));
    let gone = earlier().filter(|decision| !wanted_keys.contains(&key(decision.label)));
    tx.database.write(&DECISIONS, Action::Delete("number"), gone.map(|gone| row![gone.number]))?;
    let new = wanted.iter().filter(|&&(label, _)| !earlier_keys.contains(&key(label)));
    let new =
        Vec::from_iter(new.map(|&(label, reviewer)| StoredDecision::new(label, reviewer, tx.now)));
    decisions::add(tx, &new)?;
    *stored = StoredDecisions::read(tx)?;
    Ok(())
}
