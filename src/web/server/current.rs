//! Keeps the served register up to date. If the register is a store, it is indexed again whenever a
//! run has changed the store, and requests wait meanwhile.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::response::{IntoResponse, Response};

use super::Refusal;
use crate::{Error, IndexJob, Register, Result};

/// Asking a store whether it has changed costs more than answering a query. So the store is asked
/// again only after this much time.
const TRUSTED_FOR: Duration = Duration::from_millis(100);

pub(super) struct Current {
    job: IndexJob,
    latest: Mutex<Latest>,
}

struct Latest {
    register: Register,
    /// The store's edition when the register was indexed. It is `None` if the register is not a
    /// store.
    edition: Option<u64>,
    checked: Instant,
}

impl Current {
    pub fn new(job: IndexJob) -> Result<Self> {
        Ok(Self { latest: Mutex::new(Latest::of(&job)?), job })
    }

    /// Returns the register, after indexing it again if its store has changed.
    pub fn get(&self) -> Result<Register> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if latest.checked.elapsed() > TRUSTED_FOR {
            if latest.edition != self.job.edition()? {
                *latest = Latest::of(&self.job)?;
            }
            latest.checked = Instant::now();
        }
        Ok(latest.register.clone())
    }

    /// Runs `work` with the current register, and turns its result into a response. The work runs
    /// on a thread that may block, so that it does not hold up other connections.
    pub async fn respond<T: IntoResponse>(
        self: Arc<Self>,
        work: impl FnOnce(&Register) -> Result<T, Refusal> + Send + 'static,
    ) -> Response {
        let respond = move || {
            self.get()
                .map_err(Refusal::unavailable)
                .and_then(|register| work(&register))
                .into_response()
        };
        let fault = |error| Refusal::from(Error::internal(error)).into_response();
        tokio::task::spawn_blocking(respond).await.unwrap_or_else(fault)
    }
}

impl Latest {
    fn of(job: &IndexJob) -> Result<Self> {
        // The edition is read before the entries, so that a sync which ends during indexing is
        // noticed at the next check.
        let edition = job.edition()?;
        let register = job.run()?;
        register.complete_index()?;
        Ok(Self { register, edition, checked: Instant::now() })
    }
}
