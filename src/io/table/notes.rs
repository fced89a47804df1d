//! What reading has to tell beside the records.

use std::ops::Range;
use std::path::Path;

use polars::prelude::*;

use super::{Original, Stored};
use crate::config::{InputOptions, RenamesBySource, same_column};
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct Notes {
    pub warnings: Vec<String>,
    pub rejects: Vec<Reject>,
    /// The entries of `[input.rename]` that sources took.
    pub renames: RenamesBySource,
    /// The renamings that were inferred.
    pub aligned: RenamesBySource,
    /// Runs of rows whose file does not have a column, each with that column's name in lower case.
    /// To a store, that is not the same as an empty cell.
    pub absences: Vec<(String, Range<usize>)>,
    /// The types that Parquet inputs had, by path.
    pub(super) stored: Vec<(Vec<String>, Stored)>,
    /// The plain Parquet files that were read.
    pub(super) originals: Vec<Original>,
    /// The columns that became text because inputs gave them these types, which spell one value
    /// differently.
    pub(super) clashes: Vec<(String, [DataType; 2])>,
}

/// A broken line that was set aside.
#[derive(Clone)]
pub(crate) struct Reject {
    file: String,
    line: i64,
    reason: String,
    text: String,
}

impl Notes {
    /// Sets a broken line aside if the options allow that, and else fails with its error.
    pub(super) fn reject(
        &mut self,
        options: &InputOptions,
        line: usize,
        text: &str,
        error: Error,
    ) -> Result<()> {
        if !options.rejects {
            return Err(error
                .at(format!("line {line}"))
                .or_mend("pass --rejects to set such lines aside"));
        }
        let line = line as i64;
        let reason = error.problem().to_owned();
        self.rejects.push(Reject { file: String::new(), line, reason, text: text.to_owned() });
        Ok(())
    }

    /// Names the file that all notes so far are about.
    pub(super) fn locate(&mut self, file: &Path) {
        let file = file.display();
        self.warnings.iter_mut().for_each(|warning| *warning = format!("{file}: {warning}"));
        self.rejects.iter_mut().for_each(|reject| reject.file = file.to_string());
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.warnings.extend(other.warnings);
        self.rejects.extend(other.rejects);
        self.renames.extend(other.renames);
        self.aligned.extend(other.aligned);
        self.stored.extend(other.stored);
        self.originals.extend(other.originals);
        self.clashes.extend(other.clashes);
    }

    pub fn clashing_types(&self, column: &str) -> Option<&[DataType; 2]> {
        self.clashes.iter().find(|(name, _)| same_column(name, column)).map(|(_, types)| types)
    }
}

impl Reject {
    pub fn frame(rejects: &[Self]) -> PolarsResult<DataFrame> {
        let texts = |part: fn(&Self) -> &str| rejects.iter().map(part).collect::<Vec<_>>();
        df!(
            "file" => texts(|reject| &reject.file),
            "line" => rejects.iter().map(|reject| reject.line).collect::<Vec<_>>(),
            "reason" => texts(|reject| &reject.reason),
            "text" => texts(|reject| &reject.text),
        )
    }
}
