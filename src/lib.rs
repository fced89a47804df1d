//! onefold finds the records that describe the same thing and folds them into one.
//!
//! It is a Fellegi-Sunter engine that needs no labels and no config. A [`Job`] reads its
//! [`Input`]s, infers a [`Config`], trains a [`Model`] and gives an [`Outcome`]. Once that
//! is written, a [`SavedRun`] opens it to explain, evaluate and review. A [`Register`] says which
//! of its entries a query is.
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

mod audit;
mod block;
mod bucket;
// Open to the binary and the Python package alone. It may change in any release.
#[doc(hidden)]
pub mod cli;
mod clock;
mod cluster;
mod compare;
pub mod config;
mod error;
mod evaluate;
mod explain;
mod field;
mod findings;
mod http;
mod ids;
mod infer;
mod labels;
mod lexicon;
mod lookup;
mod matcher;
mod merge;
mod model;
mod naming;
mod packed;
mod pages;
mod pipeline;
mod report;
mod review;
mod seeded;
mod semantic;
mod server;
mod splink;
// Open to the Python package alone. It may change in any release too.
#[doc(hidden)]
pub mod distributed;
mod store;
mod table;
mod tls;
mod verdict;
mod warehouse;

pub use audit::{Audit, Estimate};
pub use config::Config;
pub use error::{Error, ErrorKind, Result};
pub use evaluate::{Changes, Evaluation, MatchEvaluation, Truth};
pub use explain::Explanation;
pub use lookup::{
    Answer, Candidate, IndexJob, MatchJob, MatchModel, MatchSummary, Matches, Register, Status,
};
pub use model::Model;
#[cfg(feature = "benchmarks")]
#[doc(hidden)]
pub use pipeline::benchmark::time_stages;
pub use pipeline::{Job, Outcome, Progress, SavedRun, Score, Summary};
/// The release of Polars whose frames onefold takes and gives.
pub use polars;
pub use review::Review;
pub use store::{Counts, History, Moves, RunLog, Store, SyncJob, Synced, Undone};
pub use table::Input;
pub use verdict::{Check, Verdict};
// For the Python package alone.
#[doc(hidden)]
pub use table::readable_field;
