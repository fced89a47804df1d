//! The Fellegi-Sunter model, which turns the way two profiles agree into a match weight.
//!
//! Each comparison puts a pair on a level, such as "same postcode", and a pair's levels together
//! are its "pattern". A level's m is its probability among matches, and its u is its probability
//! among non-matches. The prior is the probability that two random records match.
//!
//! Training needs no labels. [`observe`] counts the patterns, [`priors`] gathers what is assumed,
//! [`em`] estimates m, u and the prior, and [`correction`] adds what answers have taught. Then
//! [`score`] weighs pairs. Training sums whole numbers and its random draws have no state, so the
//! same records give the same model on any number of threads.

mod batch;
pub(crate) mod correction;
mod em;
mod examples;
mod file;
mod histogram;
mod mixture;
mod observe;
mod odds;
mod ordering;
mod parameters;
pub(crate) mod pooled;
mod priors;
mod score;
mod screen;
mod train;

pub(crate) use batch::Sample;
pub(crate) use correction::Correction;
pub(crate) use em::Convergence;
pub(crate) use examples::examples;
pub use file::Model;
pub(crate) use file::SavedLevel;
pub(crate) use histogram::Histogram;
pub(crate) use observe::training_weight;
pub(crate) use odds::{probability, weight};
pub(crate) use priors::chance_shares;
pub(crate) use score::{Edge, Pass, Scorer};
pub(crate) use screen::KEPT_FROM;
pub(crate) use train::train;
