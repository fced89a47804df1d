//! Takes what people know of pairs of records, and gives labels that teach the model and decisions
//! that bind clustering.

mod constraints;
mod decisions_file;
mod file;
mod order;
mod storage;

use std::path::PathBuf;

pub(crate) use constraints::{Constraints, Resolution};
pub(crate) use decisions_file::DecisionsFile;
pub(crate) use file::{
    Decision, Label, known_matches, labels_in, read_decisions, read_labels, read_withdrawals,
    unanchored,
};
pub(crate) use order::{time_to_overrule, times_of};
pub(crate) use storage::{Amendment, DecisionStorage, Plan, Records};

use crate::Result;
use crate::io::bucket;

/// Where a run's folder keeps its decisions.
pub(crate) const DECISIONS_FILE: &str = "decisions.csv";

/// The file of decisions in a run's folder, if there is one.
pub(crate) fn decisions_in(folder: Option<&PathBuf>) -> Result<Option<PathBuf>> {
    let Some(file) = folder.map(|folder| folder.join(DECISIONS_FILE)) else { return Ok(None) };
    Ok(bucket::exists(&file)?.then_some(file))
}
