//! The stages in order: the library's front door.

pub(crate) mod frames;
mod job;
mod kept;
mod matching;
mod newcomers;
mod outcome;
mod progress;
#[cfg(feature = "benchmarks")]
pub mod rehearsal;
mod run;
mod saved;
mod scoring;
mod study;
mod summary;

pub use job::Job;
pub(crate) use kept::{Kept, Manifest};
pub(crate) use matching::{Matching, recipes};
pub use newcomers::Score;
pub use outcome::Outcome;
pub use progress::Progress;
pub(crate) use progress::{Listener, Stages};
pub use saved::SavedRun;
pub(crate) use scoring::Scores;
pub use summary::Summary;
