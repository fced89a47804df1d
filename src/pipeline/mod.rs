//! The stages in order: the library's front door.

mod frames;
mod job;
mod kept;
mod outcome;
mod progress;
#[cfg(feature = "benchmarks")]
pub mod rehearsal;
mod run;
mod saved;
mod scoring;
mod summary;

pub use job::Job;
pub use outcome::Outcome;
pub use progress::Progress;
pub use saved::SavedRun;
pub use summary::Summary;
