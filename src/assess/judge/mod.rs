//! Lets a language model answer the review queue, so that a job with nobody at hand has a reviewer.
//!
//! A [`Hearing`] puts pairs to the model in rounds, and the run learns between them. The model sees
//! only the [`Exhibits`], which are the compared values. Every reply is kept as an [`Answer`], and a
//! run's result depends on those alone: [`standing`] says which of them to obey, with or without a
//! judge at hand. Some questions are checks whose answer is sure, and [`trust`] weighs those.

mod answer;
mod chat;
mod clusters;
mod exhibits;
mod file;
mod hearing;
mod options;
mod standing;
mod trust;

pub(crate) use answer::Answer;
pub(crate) use clusters::{ClusterCase, admit};
pub(crate) use exhibits::Exhibits;
pub(crate) use file::AnswersFile;
pub(crate) use hearing::{Case, Hearing, SURE_PAIRS};
pub use options::Judge;
pub use standing::JudgeSummary;
pub(crate) use standing::standing;
