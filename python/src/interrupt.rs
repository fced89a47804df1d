//! Waits for long work without the GIL, passing on its progress and heeding Ctrl-C.
//!
//! Python handles signals only on its main thread, so the work runs on another thread while the
//! calling thread polls for signals.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use onefold::Progress;
use pyo3::prelude::*;

use crate::errors::{fault, panic_message, raise};

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// What the caller does after Ctrl-C, while the work has not yet stopped.
#[derive(Clone, Copy, PartialEq)]
pub enum Interrupt {
    /// The caller raises at once and leaves the work behind. This suits work that writes nothing.
    Leaves,
    /// The caller waits for the work to end, so that no write is left half done. A second Ctrl-C
    /// raises at once.
    Waits,
}

/// The state that the working thread shares with the waiting thread: the latest progress, and
/// whether the work should stop.
#[derive(Default)]
pub struct Watch {
    latest: Mutex<Option<(&'static str, f64)>>,
    is_stopped: AtomicBool,
}

impl Watch {
    /// Returns a progress listener for a job. Once the caller is interrupted, the listener unwinds,
    /// which ends the job and rolls back any transaction.
    pub fn listener(self: &Arc<Self>) -> impl Fn(&Progress) + Send + Sync + use<> {
        let watch = self.clone();
        move |progress| {
            if watch.is_stopped.load(Relaxed) {
                resume_unwind(Box::new("stopped"));
            }
            *watch.latest.lock().unwrap_or_else(PoisonError::into_inner) =
                Some((progress.stage, progress.done));
        }
    }

    /// Runs `work` on a new thread and returns its result. Meanwhile `show` is called with the
    /// current stage and the share of that stage that is done.
    pub fn wait<T: Send + 'static>(
        &self,
        py: Python,
        interrupt: Interrupt,
        show: Option<&Bound<PyAny>>,
        work: impl FnOnce() -> onefold::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (sender, mut receiver): (Sender<_>, Receiver<_>) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(work)))))?;
        let mut interruption = None;
        loop {
            let waiting = &mut receiver;
            let ended = py.detach(move || waiting.recv_timeout(POLL_INTERVAL).ok());
            let heeded = py
                .check_signals()
                .and_then(|()| self.pass_on(show.filter(|_| interruption.is_none())));
            if let Err(error) = heeded {
                if self.is_stopped.swap(true, Relaxed) || interrupt == Interrupt::Leaves {
                    return Err(error);
                }
                interruption = Some(error);
            }
            if let Some(ended) = ended {
                let result =
                    || ended.map_err(|panic| fault(panic_message(&*panic)))?.map_err(raise);
                return interruption.map_or_else(result, Err);
            }
        }
    }

    fn pass_on(&self, show: Option<&Bound<PyAny>>) -> PyResult<()> {
        let latest = *self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        show.zip(latest).map_or(Ok(()), |(show, progress)| show.call1(progress).map(drop))
    }
}

/// Runs work that reports no progress on a new thread, and waits for it while heeding Ctrl-C.
pub fn wait<T: Send + 'static>(
    py: Python,
    interrupt: Interrupt,
    work: impl FnOnce() -> onefold::Result<T> + Send + 'static,
) -> PyResult<T> {
    Watch::default().wait(py, interrupt, None, work)
}
