//! onefold finds the records that describe the same thing and folds them into one.
//!
//! It is a Fellegi-Sunter engine that needs no labels and no config. A [`Job`] reads its
//! [`Input`]s, infers a [`Config`], trains a [`Model`] and gives an [`Outcome`]. Once the outcome
//! is written to a folder, a [`SavedRun`] opens it to explain, evaluate and review. A [`Register`]
//! looks up which entry of a list, such as a register of companies, a query refers to.
//!
//! ```
//! use onefold::polars::df;
//! use onefold::{Input, Job};
//!
//! let firms = df!(
//!     "id" => [1, 2, 3],
//!     "name" => ["Alderney Valves Limited", "ALDERNY VALVES LTD.", "Brook Dental Care"],
//!     "postcode" => ["LS11 5DD", "ls115dd", "TR1 2HB"],
//! )?;
//! let outcome = Job::dedupe([Input::frame(firms)]).run()?;
//!
//! assert_eq!(outcome.summary().clusters, 2);
//! println!("{:?}", outcome.deduplicated().shape());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod assess;
mod base;
// `cli` is public only for the binary and the Python package. It may change in any release.
#[doc(hidden)]
pub mod cli;
pub mod config;
mod io;
mod jobs;
mod prepare;
mod present;
mod resolve;
mod score;
mod store;
mod web;

pub use assess::audit::{Accuracy, Audit, Estimate};
pub use assess::evaluate::{Changes, Evaluation, MatchEvaluation, Truth};
pub use assess::explain::Explanation;
pub use assess::judge::{Judge, JudgeSummary};
pub use assess::verdict::{Check, Verdict};
pub use base::error::{Error, ErrorKind, Result};
pub use config::Config;
pub use io::table::Input;
// `distributed` is public only for the Python package. It may change in any release.
#[doc(hidden)]
pub use jobs::distributed;
pub use jobs::lookup::{
    Answer, Candidate, IndexJob, MatchJob, MatchModel, MatchSummary, Matches, Register, Status,
};
#[cfg(feature = "benchmarks")]
#[doc(hidden)]
pub use jobs::pipeline::benchmark::time_stages;
pub use jobs::pipeline::{Job, Outcome, Progress, SavedRun, Score, Summary};
/// The release of Polars whose frames onefold takes and gives.
pub use polars;
pub use score::model::Model;
pub use store::{Counts, History, Moves, RunLog, Store, SyncJob, Synced, Undone};
pub use web::review::{ExportedAliases, Review};
// `readable_field` is public only for the Python package. It may change in any release.
#[doc(hidden)]
pub use io::table::readable_field;
