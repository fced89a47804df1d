//! Waits for long work without the GIL, passing on its progress and heeding Ctrl-C.
//!
//! Python handles signals on its main thread alone, so the work goes to another.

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

/// What an interrupt does with work that has not yet noticed it.
#[derive(Clone, Copy, PartialEq)]
pub enum Interrupt {
    /// For work that changes nothing.
    Leaves,
    /// For work that writes. A second interrupt leaves it all the same.
    Waits,
}

/// Stands between the work and the caller.
#[derive(Default)]
pub struct Watch {
    latest: Mutex<Option<(&'static str, f64)>>,
    is_stopped: AtomicBool,
}

impl Watch {
    /// A listener that unwinds, and so ends the run, once the caller is interrupted.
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

    /// Gives the work's result. Meanwhile `show` is called with each stage and the share of it that
    /// is done.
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
        let mut reason = None;
        loop {
            let waiting = &mut receiver;
            let ended = py.detach(move || waiting.recv_timeout(POLL_INTERVAL).ok());
            let heeded =
                py.check_signals().and_then(|()| self.pass_on(show.filter(|_| reason.is_none())));
            if let Err(error) = heeded {
                if self.is_stopped.swap(true, Relaxed) || interrupt == Interrupt::Leaves {
                    return Err(error);
                }
                reason = Some(error);
            }
            if let Some(ended) = ended {
                let result =
                    || ended.map_err(|panic| fault(panic_message(&*panic)))?.map_err(raise);
                return reason.map_or_else(result, Err);
            }
        }
    }

    fn pass_on(&self, show: Option<&Bound<PyAny>>) -> PyResult<()> {
        let latest = *self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        show.zip(latest).map_or(Ok(()), |(show, progress)| show.call1(progress).map(drop))
    }
}

/// The same, for work that tells of no progress.
pub fn wait<T: Send + 'static>(
    py: Python,
    interrupt: Interrupt,
    work: impl FnOnce() -> onefold::Result<T> + Send + 'static,
) -> PyResult<T> {
    Watch::default().wait(py, interrupt, None, work)
}
