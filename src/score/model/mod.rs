//! Takes counts of level patterns, and gives m, u and the prior by EM. Takes a pattern, and gives a
//! match weight.
//!
//! Training sums whole numbers and draws without state, so the same records give the same model on
//! any number of threads.

mod batch;
mod correction;
mod em;
mod examples;
mod file;
mod histogram;
mod mixture;
mod observe;
mod parameters;
pub(crate) mod pooled;
mod priors;
mod score;
mod train;

pub(crate) use batch::Sample;
pub(crate) use em::Convergence;
pub(crate) use examples::examples;
pub use file::Model;
pub(crate) use file::SavedLevel;
pub(crate) use histogram::Histogram;
pub(crate) use observe::training_weight;
pub(crate) use priors::chance_shares;
pub(crate) use score::{Edge, Scorer, probability, weight};
pub(crate) use train::{Known, train};
