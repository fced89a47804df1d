//! Takes the arguments of `explain`, and gives them to a saved run.

use std::path::PathBuf;

use clap::Args;

use super::{Result, print_as};
use crate::pipeline::RunKind;
use crate::{Matches, SavedRun};

#[derive(Args)]
pub(super) struct Explain {
    /// The folder of a run
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A record, as ID or SOURCE:ID
    #[arg(value_name = "RECORD", allow_negative_numbers = true)]
    first: String,
    /// Another record; after a match, the entry
    #[arg(value_name = "RECORD", allow_negative_numbers = true)]
    second: String,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

impl Explain {
    pub fn run(self) -> Result {
        let explanation = match RunKind::of(&self.folder)? == Some(RunKind::Match) {
            true => Matches::open(self.folder)?.explain(&self.first, &self.second),
            false => SavedRun::open(self.folder)?.explain(&self.first, &self.second),
        }?;
        print_as(self.json, &explanation)
    }
}
