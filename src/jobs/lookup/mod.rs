//! Takes a register, and says which of its entries each query is, if any.
//!
//! A [`Register`] is an [`index`] that is built once, and a [`MatchModel`] of what queries are
//! like. For each query it finds [`candidates`] and weighs them, and they then compete with each
//! other and with "no entry" ([`rank`]). So an answer depends on the register, the model and that
//! query alone, whether it is one of a file ([`matches`]) or asked by itself. Only the model is
//! learned from many queries ([`learn`]).

mod answer;
mod candidates;
mod context;
mod entries;
mod examples;
mod index;
mod job;
mod learn;
mod matches;
mod model;
mod queries;
mod rank;
mod register;

pub use answer::{Answer, Candidate, Status};
pub(crate) use candidates::MOST_CANDIDATES;
pub use job::IndexJob;
pub use matches::{MatchJob, MatchSummary, Matches};
pub use model::MatchModel;
pub use register::Register;
pub(crate) use register::USUAL_TOP;
