//! Takes what people know of pairs of records, and gives labels that teach the model and decisions
//! that bind clustering.

mod constraints;
mod decisions_file;
mod file;
mod storage;

pub(crate) use constraints::{Constraints, Resolution};
pub(crate) use decisions_file::DecisionsFile;
pub(crate) use file::{
    Decision, Label, known_matches, labels_in, read_decisions, read_labels, read_withdrawals,
    unanchored,
};
pub(crate) use storage::{Amendment, DecisionStorage, Plan, Records};

/// Where a run's folder keeps its decisions.
pub(crate) const DECISIONS_FILE: &str = "decisions.csv";
