//! Takes the job that indexes a register, and gives the register as it is now. A store's is indexed
//! again once any run has changed it, while requests wait.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::response::{IntoResponse, Response};

use super::Refusal;
use crate::{Error, IndexJob, Register, Result, Store};

/// Asking a store costs more than a query does, so its answer holds this long.
const TRUSTED_FOR: Duration = Duration::from_millis(100);

pub(super) struct Current {
    job: IndexJob,
    latest: Mutex<Latest>,
}

struct Latest {
    register: Register,
    edition: Option<u64>,
    checked: Instant,
}

impl Current {
    pub fn new(job: IndexJob) -> Result<Self> {
        Ok(Self { latest: Mutex::new(Latest::of(&job)?), job })
    }

    pub fn get(&self) -> Result<Register> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(store) =
            self.job.followed_store().filter(|_| latest.checked.elapsed() > TRUSTED_FOR)
        {
            if latest.edition != Some(store.edition()?) {
                *latest = Latest::of(&self.job)?;
            }
            latest.checked = Instant::now();
        }
        Ok(latest.register.clone())
    }

    /// Does some work with the register, on a thread that may be kept busy.
    pub async fn respond<T: IntoResponse>(
        self: Arc<Self>,
        work: impl FnOnce(&Register) -> Result<T, Refusal> + Send + 'static,
    ) -> Response {
        let respond = move || {
            self.get().map_err(Refusal::unavailable).and_then(|own| work(&own)).into_response()
        };
        let fault = |error| Refusal::from(Error::internal(error)).into_response();
        tokio::task::spawn_blocking(respond).await.unwrap_or_else(fault)
    }
}

impl Latest {
    fn of(job: &IndexJob) -> Result<Self> {
        // Asked first, so that a sync which ends meanwhile is noticed afterwards.
        let edition = job.followed_store().map(Store::edition).transpose()?;
        let register = job.run()?;
        register.complete_index()?;
        Ok(Self { register, edition, checked: Instant::now() })
    }
}
