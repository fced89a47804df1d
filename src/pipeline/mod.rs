//! The stages in order: the library's front door.

#[cfg(feature = "benchmarks")]
pub mod benchmark;
pub(crate) mod frames;
mod job;
mod matching;
mod new_pair;
mod outcome;
mod progress;
mod run;
mod run_data;
mod saved;
mod scoring;
mod study;
mod summary;

pub use job::Job;
pub(crate) use matching::{Matching, recipes};
pub use new_pair::Score;
pub use outcome::Outcome;
pub use progress::Progress;
pub(crate) use progress::{Listener, Stages};
pub(crate) use run_data::{Manifest, RunData};
pub use saved::SavedRun;
pub(crate) use scoring::Scores;
pub use summary::Summary;
