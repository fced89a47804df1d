//! Matches queries against a register: says, for example, which supplier a line of a bank statement
//! names, if any.
//!
//! A [`Register`] is an [`index`] of its entries, which is built once, and a [`MatchModel`] of what
//! queries are like. For each query, the register finds and weighs [`candidates`]. These then
//! compete with each other and with the possibility that the query has no entry ([`rank`]).
//!
//! An answer therefore depends only on the register, the model and that one query, whether the
//! query is part of a file ([`matches`]) or is asked alone. Only the model is learned from many
//! queries ([`learn`]).

mod answer;
mod candidates;
mod context;
mod entries;
mod evidence;
mod examples;
mod index;
mod job;
mod learn;
pub(crate) mod matches;
mod model;
mod queries;
mod rank;
mod register;
mod rules;
mod source;
mod traits;
mod wallets;

pub use answer::{Answer, Candidate, Status};
pub(crate) use candidates::MOST_CANDIDATES;
pub use job::IndexJob;
pub use matches::{MatchJob, MatchSummary, Matches};
pub use model::MatchModel;
pub(crate) use queries::Queries;
pub use register::Register;
pub(crate) use register::USUAL_TOP;
pub(crate) use source::{EntrySource, SourceEntries};
