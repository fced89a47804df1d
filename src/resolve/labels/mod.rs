//! What people have said about pairs of records: "same" or "different".
//!
//! Such answers have two uses. As labels, they teach the model what matches look like. As
//! decisions, they bind clustering, whatever the model thinks of the pair. This module reads the
//! answers from files, orders them by time, and resolves their contradictions.

mod constraints;
mod decision;
mod decisions_file;
mod file;
mod judged;
mod order;
mod storage;

use std::path::PathBuf;

pub(crate) use constraints::{Constraints, Resolution};
pub(crate) use decision::{Decision, Label, Origin, answers_in};
pub(crate) use decisions_file::DecisionsFile;
pub(crate) use file::{
    known_matches, labels_in, read_decisions, read_labels, read_withdrawals, row_number_warning,
};
pub(crate) use judged::{Judged, MODEL_LABELLED, left_open_by};
pub(crate) use order::{time_to_overrule, time_to_split, times_of};
pub(crate) use storage::{Amendment, DecisionStorage, Plan, Records};

use crate::Result;
use crate::io::bucket;

/// The name of the file in a run's output folder that holds its decisions.
pub(crate) const DECISIONS_FILE: &str = "decisions.csv";

/// Returns the path of the decisions file in a run's output folder, if that file exists.
pub(crate) fn decisions_in(folder: Option<&PathBuf>) -> Result<Option<PathBuf>> {
    let Some(file) = folder.map(|folder| folder.join(DECISIONS_FILE)) else { return Ok(None) };
    Ok(bucket::exists(&file)?.then_some(file))
}
