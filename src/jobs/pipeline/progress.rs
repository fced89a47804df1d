//! Times the stages of a run, and reports their progress to a listener.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use indexmap::IndexMap;

/// How far a run has come.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Progress {
    /// The stage's name, as in the summary's `seconds`.
    pub stage: &'static str,
    /// The share of the stage that is done. It is 0 as the stage starts, and most stages report
    /// nothing after that.
    pub done: f64,
}

pub(crate) type Listener = Box<dyn Fn(&Progress) + Send + Sync>;

/// Runs stages, tells the listener as each starts, and adds up the seconds spent under each name.
pub(crate) struct Stages<'a> {
    pub listener: &'a Listener,
    pub seconds: IndexMap<String, f64>,
}

impl<'a> Stages<'a> {
    pub fn new(listener: &'a Listener) -> Self {
        Self { listener, seconds: IndexMap::new() }
    }

    pub fn run<T>(&mut self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        self.run_counting(stage, 0, |_| work())
    }

    /// Runs a stage of `total` steps and reports its progress. `work` is given a function, which it
    /// calls with the number of steps that it has finished since its last call.
    pub fn run_counting<T>(
        &mut self,
        stage: &'static str,
        total: usize,
        work: impl FnOnce(&(dyn Fn(usize) + Sync)) -> T,
    ) -> T {
        let start = Instant::now();
        let done = AtomicUsize::new(0);
        let listener = self.listener;
        listener(&Progress { stage, done: 0.0 });
        let result = work(&|steps| {
            let done = done.fetch_add(steps, Ordering::Relaxed) + steps;
            listener(&Progress { stage, done: (done as f64 / total as f64).min(1.0) });
        });
        *self.seconds.entry(stage.into()).or_default() += start.elapsed().as_secs_f64();
        result
    }
}
