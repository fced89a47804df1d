//! Shows a run's progress and its closing summary. A terminal gets a progress bar, and a log gets a
//! line for each stage.

use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::arguments::Run;
use super::log::{self, Level, log, say};
use super::memory;
use crate::assess::verdict::Checks;
use crate::base::directions::with_directions_shown;
use crate::base::naming::shell_word;
use crate::base::numbers;
use crate::{Job, JudgeSummary, MatchSummary, Outcome, Progress, Summary, Synced, Undone, Verdict};

const STAGES: [(&str, &str); 17] = [
    ("undo", "Undoing"),
    ("read", "Reading"),
    ("index", "Indexing"),
    ("migrate", "Migrating the store"),
    ("track", "Tracking"),
    ("clean", "Cleaning"),
    ("download", "Downloading the model"),
    ("embed", "Embedding"),
    ("block", "Blocking"),
    ("train", "Training"),
    ("score", "Scoring"),
    ("cluster", "Clustering"),
    ("judge", "Asking the judge"),
    ("store", "Storing"),
    ("report", "Reporting"),
    ("merge", "Merging"),
    ("write", "Writing"),
];
const STEPS_PER_STAGE: f64 = 100.0;

#[derive(Clone)]
pub(super) struct Display {
    bar: ProgressBar,
    start: Instant,
}

impl Display {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {msg:<10} {bar:32} {elapsed}");
        let bar = ProgressBar::new(STAGES.len() as u64 * STEPS_PER_STAGE as u64)
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        if !log::is_for_reading() {
            bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
        }
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self { bar, start: Instant::now() }
    }

    pub fn listener(&self) -> impl Fn(&Progress) + Send + Sync + 'static {
        let display = self.clone();
        move |progress| display.show(progress.stage, progress.done)
    }

    /// Returns a function that shows a notice even under `--quiet`, above the progress bar.
    pub fn notifier(&self) -> impl Fn(&str) + Send + Sync + 'static {
        let bar = self.bar.clone();
        move |notice| bar.suspend(|| log(Level::Notice, notice, json!({})))
    }

    /// Has a job report its progress here, and gives it the judge of `run` with its notices.
    pub fn attend(&self, job: Job, run: &Run) -> Job {
        run.judge
            .judge(self.notifier())
            .into_iter()
            .fold(job, Job::judge)
            .on_progress(self.listener())
    }

    pub fn show(&self, stage: &str, done: f64) {
        if done == 0.0 {
            memory::release();
        }
        let Some(position) = STAGES.iter().position(|(name, _)| *name == stage) else { return };
        let doing = STAGES[position].1;
        if self.bar.is_hidden() && self.bar.message() != doing {
            let seconds = self.start.elapsed().as_secs_f64();
            log(
                Level::Info,
                format!("[{seconds:6.1} s] {doing}"),
                json!({ "stage": stage, "seconds": seconds }),
            );
        }
        self.bar.set_message(doing);
        // Downloading, embedding and asking a judge can take longer than all the other stages, so
        // each has the whole bar.
        let reached = if matches!(stage, "download" | "embed" | "judge") {
            done * STAGES.len() as f64
        } else {
            position as f64 + done
        };
        self.bar.set_position((reached * STEPS_PER_STAGE) as u64);
    }

    pub fn finish(self, outcome: &Outcome, run: &Run) {
        let summary = outcome.summary();
        self.warn(&summary.warnings);
        let text = format!(
            "{}Records   {}\nEntities  {} ({} folded away)\nPairs     {} {}, \
             {} queued for review\n{}{}{}{}",
            summary.understood,
            count(summary.records),
            count(summary.clusters),
            count(summary.records - summary.clusters),
            HumanCount(summary.pairs_compared),
            if summary.scores_reused { "scored by the last run" } else { "compared" },
            count(summary.review_queue),
            judge_line(&summary.judge),
            worth_line(summary),
            self.wrote(&run.destinations()),
            members_hint(outcome)
        );
        log(Level::Info, text, json!({ "summary": summary }));
        give_verdict(&summary.checks, "", run.output.as_deref());
    }

    pub fn finish_sync(self, synced: &Synced, run: &Run, is_dry_run: bool) {
        self.warn(&synced.warnings);
        let Synced {
            new,
            changed,
            unchanged,
            missing,
            records,
            clusters,
            merges,
            splits,
            review_queue,
            ..
        } = *synced;
        let store = match synced.run {
            Some(run) => format!("the store (run {run})"),
            None => "nothing to the store".into(),
        };
        let mut figures = json!({ "run": synced.run, "new": new, "changed": changed, "unchanged": unchanged, "missing": missing, "records": records, "clusters": clusters, "merges": merges, "splits": splits, "review_queue": review_queue, "pairs_compared": synced.pairs_compared, "dry_run": is_dry_run });
        synced.judge.iter().for_each(|judge| figures["judge"] = json!(judge));
        let [new, changed, unchanged, missing, records, clusters, merges, splits, review_queue] =
            [new, changed, unchanged, missing, records, clusters, merges, splits, review_queue]
                .map(count);
        let text = format!(
            "{}Batch      {new} new, {changed} changed, {unchanged} unchanged, {missing} missing\n\
             Records   {records}\n\
             Entities  {clusters} ({merges} merged, {splits} split off)\n\
             Pairs     {} compared{}, {review_queue} queued for review\n{}{}{}{}",
            synced.understood,
            HumanCount(synced.pairs_compared),
            if synced.trained { " by a new model" } else { "" },
            judge_line(&synced.judge),
            synced
                .outcome
                .as_ref()
                .map(|outcome| worth_line(outcome.summary()))
                .unwrap_or_default(),
            self.wrote(&[vec![store], run.destinations()].concat()),
            synced.outcome.as_ref().map_or("", members_hint)
        );
        log(Level::Info, text, json!({ "summary": figures }));
        let when = if synced.is_verdict_earlier {
            ", when the whole store was last matched; -o or --strict checks it afresh"
        } else {
            ""
        };
        match synced.verdict {
            Some(_) => give_verdict(&synced.checks, when, run.output.as_deref()),
            None => say("Verdict   none yet; -o or --strict checks the whole store"),
        }
    }

    pub fn finish_undo(self, undone: &Undone) {
        self.warn(&undone.warnings);
        let [records, clusters] = [undone.records, undone.clusters].map(count);
        let Undone { run, remaining, .. } = undone;
        let text = format!(
            "Undone    run {run}; earlier syncs that can be undone: {remaining}\nRecords   {records}\nEntities  {clusters}\n{}",
            self.wrote(&["the store".into()])
        );
        log(Level::Info, text, json!({ "summary": undone }));
    }

    pub fn finish_match(self, summary: &MatchSummary, folder: Option<&Path>, places: &[String]) {
        self.warn(&summary.warnings);
        let MatchSummary { entries, queries, matched, review_queue, unmatched, .. } = *summary;
        let [entries, queries, matched, review_queue, unmatched] =
            [entries, queries, matched, review_queue, unmatched].map(count);
        let text = format!(
            "{}Entries   {entries}\n\
             Queries   {queries}: {matched} matched, {review_queue} for review, {unmatched} with no entry\n{}{}",
            summary.understood,
            judge_line(&summary.judge),
            self.wrote(places)
        );
        log(Level::Info, text, json!({ "summary": summary }));
        give_verdict(&summary.checks, "", folder);
    }

    fn warn(&self, warnings: &[String]) {
        self.bar.finish_and_clear();
        warnings.iter().for_each(log::warn);
    }

    fn wrote(&self, places: &[String]) -> String {
        format!("Wrote     {} in {:.1} s", places.join(" and "), self.start.elapsed().as_secs_f64())
    }
}

fn judge_line(judge: &Option<JudgeSummary>) -> String {
    let line = |judge: &JudgeSummary| {
        let checks = match judge.believed {
            None => String::new(),
            Some(_) => format!(", {} of {} checks failed", judge.checks_failed, judge.checks),
        };
        format!(
            "Judge     {} asked, {} obeyed{checks}\n",
            numbers::counted(judge.asked, "question"),
            numbers::counted(judge.obeyed, "model-labelled answer")
        )
    };
    judge.as_ref().map(line).unwrap_or_default()
}

fn worth_line(summary: &Summary) -> String {
    let line = |total| {
        format!(
            "Worth     {} in all; the table `ranking` lists the entities by it\n",
            numbers::amount(total)
        )
    };
    summary.worth.map(line).unwrap_or_default()
}

fn members_hint(outcome: &Outcome) -> &'static str {
    match outcome.members() {
        Some(_) => "",
        None => {
            "\nRows      --members also writes each input row with its cluster_id and golden name"
        }
    }
}

fn give_verdict(checks: &Checks, when: &str, folder: Option<&Path>) {
    let passed = checks.0.len() - checks.failed().count();
    let verdict = checks.verdict();
    let mut text =
        format!("Verdict   {verdict} ({passed} of {} checks passed{when})", checks.0.len());
    if verdict == Verdict::Good {
        text += ": no fault was found, but only an audit measures accuracy";
    }
    let folder = folder.map_or("DIR".into(), |folder| shell_word(&folder.to_string_lossy()));
    for check in checks.failed() {
        let next =
            check.next.as_deref().unwrap_or_default().replacen(" DIR", &format!(" {folder}"), 1);
        let next = with_directions_shown(&next).replace(char::is_control, " ");
        text += &format!("\n  {:<7} {}\n    next: {next}", check.result, check.evidence);
    }
    let level = if verdict == Verdict::Good { Level::Info } else { Level::Notice };
    log(level, text, json!({ "verdict": verdict, "checks": checks }));
}

fn count(count: usize) -> HumanCount {
    HumanCount(count as u64)
}
