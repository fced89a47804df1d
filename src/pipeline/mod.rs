//! The stages in order: the library's front door.

mod frames;
mod job;
mod labels;
mod outcome;
mod progress;
#[cfg(feature = "benchmarks")]
pub mod rehearsal;
mod run;
mod summary;

pub use job::Job;
pub use outcome::Outcome;
pub use progress::Progress;
pub use summary::Summary;
