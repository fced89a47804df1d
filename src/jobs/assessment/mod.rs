//! The methods with which a caller explains, evaluates and audits a run, and saves the answers.
//!
//! The `assess` layer does the work on a run's findings, and knows nothing of jobs or folders.
//! These modules connect it to [`Outcome`](crate::Outcome) and [`SavedRun`](crate::SavedRun).

mod audit;
mod evaluate;
mod explain;
