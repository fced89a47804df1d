//! Counts of level patterns to m, u and the prior by EM; a pattern to a match weight.

mod batch;
mod em;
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
pub use file::Model;
pub(crate) use file::SavedLevel;
pub(crate) use histogram::Histogram;
pub(crate) use observe::training_weight;
pub(crate) use score::{Edge, Scorer, probability, weight};
pub(crate) use train::{Convergence, Known, train};
