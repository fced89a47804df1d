//! Runs `dedupe`, `link` and `sync` for `onefold._jobs`, which passes their arguments as dicts.

use std::sync::Arc;

use onefold::{Input, Job, Judge};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::fault;
use crate::frame::Frame;
use crate::interrupt::{Interrupt, Watch};
use crate::judge::JudgeOptions;
use crate::model::JobOptions;
use crate::outcome::Outcome;
use crate::path::UserPath;
use crate::store::Store;

#[derive(FromPyObject)]
enum Origin {
    Frame(Py<Frame>),
    Path(UserPath),
}

/// A frame or path to read, and the name of its source if the caller gave one.
#[derive(FromPyObject)]
pub struct Source(Origin, Option<String>);

impl From<Source> for Input {
    fn from(Source(origin, name): Source) -> Self {
        let input = match origin {
            Origin::Frame(frame) => Self::frame(frame.get().frame.clone()),
            Origin::Path(path) => Self::path(path.0),
        };
        name.into_iter().fold(input, Self::named)
    }
}

/// The arguments that all jobs share, as `job_request` in `onefold._jobs` gathers them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request {
    inputs: Vec<Source>,
    is_link: bool,
    one_to_one: bool,
    options: JobOptions,
    decisions: Option<Source>,
    judge: Option<JudgeOptions>,
    pairs: bool,
    semantic: bool,
    threads: usize,
}

impl Request {
    pub fn into_job(self, watch: &Arc<Watch>) -> PyResult<Job> {
        let inputs: Vec<Input> = self.inputs.into_iter().map(Input::from).collect();
        let job = match &inputs[..] {
            [left, right] if self.is_link => Job::link(left.clone(), right.clone()),
            _ => Job::dedupe(inputs),
        };
        let job = self.decisions.into_iter().map(Input::from).fold(job, Job::decisions_in);
        let job = self.judge.into_iter().map(Judge::from).fold(job, Job::judge);
        let job = job.one_to_one(self.one_to_one).keep_pairs(self.pairs).semantic(self.semantic);
        self.options.apply(job.threads(self.threads).on_progress(watch.listener()))
    }
}

#[pyfunction]
pub fn run(py: Python, request: Request, show: Option<&Bound<PyAny>>) -> PyResult<Outcome> {
    let watch = Arc::new(Watch::default());
    let job = request.into_job(&watch)?;
    watch.wait(py, Interrupt::Leaves, show, move || job.run()).map(Outcome::from)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SyncOptions {
    store: UserPath,
    wait: f64,
    snapshot: bool,
    as_of: Option<String>,
    retrain: bool,
    rematch: bool,
    force: bool,
    strict: bool,
    dry_run: bool,
    tables: bool,
}

/// A sync's counts, its table of changes, and the whole store's results if they were asked for.
type Synced<'py> = (Bound<'py, PyDict>, Frame, Option<Outcome>);

#[pyfunction]
pub fn sync<'py>(
    py: Python<'py>,
    request: Request,
    options: SyncOptions,
    show: Option<&Bound<PyAny>>,
) -> PyResult<Synced<'py>> {
    let SyncOptions {
        store,
        wait,
        snapshot,
        as_of,
        retrain,
        rematch,
        force,
        strict,
        dry_run,
        tables,
    } = options;

    let watch = Arc::new(Watch::default());
    let job = request.into_job(&watch)?.strict(strict).sync(Store::new(store, wait)?.0);
    let job = job
        .snapshot(snapshot)
        .retrain(retrain)
        .rematch(rematch)
        .force(force)
        .dry_run(dry_run)
        .keep_outcome(tables);
    let job = as_of.into_iter().fold(job, |job, time| job.as_of(time));
    let synced = watch.wait(py, Interrupt::Waits, show, move || job.run())?;

    let figures = PyDict::new(py);
    macro_rules! copy {
        ($($field:ident),*) => { $(figures.set_item(stringify!($field), &synced.$field)?;)* };
    }
    copy!(new, changed, unchanged, missing, records, clusters, pairs_compared, merges, splits);
    copy!(run, review_queue, embedded, trained, warnings);
    figures.set_item("verdict", synced.verdict.map(|verdict| verdict.to_string()))?;
    if let Some(judge) = &synced.judge {
        let judge = serde_json::to_string(judge).map_err(fault)?;
        figures.set_item("judge", py.import("json")?.call_method1("loads", (judge,))?)?;
    }
    Ok((figures, synced.changes.into(), synced.outcome.map(Outcome::from)))
}
