//! Dedupes and links on one machine, which is the library's main entry point. A [`Job`] describes a
//! run, and running it gives an [`Outcome`].
//!
//! To follow a run, start in `run`, which reads the inputs. It calls `matching` to find the
//! entities, and `results` to merge them into tables.
//!
//! Nothing is written until the outcome is, and then either every file is written or none. A
//! [`SavedRun`] opens that folder again without the inputs.

#[cfg(feature = "benchmarks")]
pub mod benchmark;
mod changed_headers;
mod examples;
mod excerpt;
pub(crate) mod folder;
pub(crate) mod frames;
mod job;
mod judging;
mod matching;
mod members;
mod new_pair;
mod outcome;
mod progress;
mod ranking;
mod results;
mod run;
mod run_data;
mod saved;
pub(crate) mod saved_files;
mod scoring;
mod study;
mod summary;

pub(crate) use changed_headers::{changed_headers, sparing_weight};
pub(crate) use excerpt::Extent;
pub use job::Job;
pub(crate) use matching::Matching;
pub use new_pair::Score;
pub use outcome::Outcome;
pub(crate) use outcome::TABLES;
pub use progress::Progress;
pub(crate) use progress::{Listener, Stages};
pub(crate) use run_data::{Manifest, RunData, Scores};
pub(crate) use saved::Origin;
pub use saved::SavedRun;
pub(crate) use saved_files::{OpenedFolder, RunKind};
pub use summary::Summary;
