//! A language model's labels, which hold only where people's decisions leave a pair open.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Label, Origin, Resolution};
use crate::base::ids::{RecordId, RecordPair};
use crate::io::table::write::Staging;
use crate::{Error, Result};

/// The file in a run's folder that lists the judge's answers which the run obeyed.
const OBEYED_FILE: &str = ".onefold/judged.json";
/// The start of every reviewer's name that stands for a language model.
pub(crate) const MODEL_LABELLED: &str = "model-labelled: ";

/// A judge's answer on two records, with its reason.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Judged {
    pub rows: RecordPair,
    pub is_same: bool,
    /// The model's name, after [`MODEL_LABELLED`].
    pub reviewer: String,
    pub reason: String,
}

impl Judged {
    pub fn label(&self) -> Label {
        Label { rows: self.rows, is_same: self.is_same, origin: Origin::Judge }
    }

    /// Saves the answers that a run obeyed among its hidden files, for the review page.
    pub fn write_all(judged: &[Self], staging: &Staging) -> Result<()> {
        match judged {
            [] => Ok(()),
            _ => staging.write(OBEYED_FILE, |file| serde_json::to_writer(file, judged)),
        }
    }

    pub fn read_all(folder: &Path) -> Result<Vec<Self>> {
        let path = folder.join(OBEYED_FILE);
        if !path.exists() {
            return Ok(Vec::new());
        }
        let read = std::fs::read(&path).map_err(Error::input);
        read.and_then(|bytes| serde_json::from_slice(&bytes).map_err(Error::input))
            .map_err(|error| error.in_file(&path).mend("run the job again"))
    }
}

/// Returns a function that is given a judge's labels in order, and tells whether each still holds
/// beside people's decisions and the labels before it.
pub(crate) fn left_open_by(people: &[Label]) -> impl FnMut(Label) -> bool + use<> {
    let mut resolution = Resolution::<RecordId>::of(people, |row| row);
    move |label| resolution.admit(label.rows, label)
}
