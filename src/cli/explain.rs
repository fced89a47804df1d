//! The `explain` command, which says why two records match or why a stored record moved.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use super::usage::refuse;
use super::{Result, print_as};
use crate::jobs::pipeline::RunKind;
use crate::{Explanation, Matches, Moves, SavedRun, Store};

#[derive(Args)]
#[command(
    override_usage = "onefold explain [OPTIONS] <DIR> <RECORD> <RECORD>\n       onefold explain [OPTIONS] --store <STORE> <RECORD> [RECORD]"
)]
pub(super) struct Explain {
    /// The folder of a run, and two records, each as ID or SOURCE:ID. After a match they are a
    /// query and an entry. With --store there is no folder, and one record will do
    #[arg(value_name = "RECORD", required = true, allow_negative_numbers = true)]
    words: Vec<PathBuf>,
    /// A SQLite file or a postgres:// URL
    #[arg(long, value_name = "STORE")]
    store: Option<PathBuf>,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

impl Explain {
    pub fn run(self) -> Result {
        let text = |word: &PathBuf| word.to_string_lossy().into_owned();
        match (self.store.map(Store::at), &self.words[..]) {
            (None, [folder, a, b]) => print_as(self.json, &in_folder(folder, &text(a), &text(b))?),
            (Some(store), [record]) => print_as(self.json, &store.moves(&text(record))?),
            (Some(store), [a, b]) => {
                let moves = [store.moves(&text(a))?, store.moves(&text(b))?];
                print_as(
                    self.json,
                    &StoredPair { pair: store.run()?.explain(&text(a), &text(b))?, moves },
                )
            }
            _ => {
                refuse("explain takes a folder and two records, or --store and one or two records")
            }
        }
    }
}

fn in_folder(folder: &Path, a: &str, b: &str) -> crate::Result<Explanation> {
    match RunKind::of(folder)? == Some(RunKind::Match) {
        true => Matches::open(folder)?.explain(a, b),
        false => SavedRun::explain_in(folder, a, b),
    }
}

#[derive(Serialize)]
struct StoredPair {
    #[serde(flatten)]
    pair: Explanation,
    moves: [Moves; 2],
}

impl fmt::Display for StoredPair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}\n{}", self.pair, self.moves[0], self.moves[1])
    }
}
