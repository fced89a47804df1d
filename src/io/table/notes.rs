//! What a reader learns beside the records: warnings, broken lines, renamed columns and stored
//! types.

use std::ops::Range;
use std::path::{Path, PathBuf};

use polars::prelude::*;

use super::Stored;
use super::original::Original;
use crate::config::{InputOptions, RenamesBySource, same_column};
use crate::{Error, Result};

#[derive(Clone, Default)]
pub(crate) struct Notes {
    pub warnings: Vec<String>,
    pub rejects: Vec<Reject>,
    /// The entries of `[input.rename]` that were applied, for each source.
    pub renames: RenamesBySource,
    /// The renamings that onefold inferred to make the sources' columns agree.
    pub aligned: RenamesBySource,
    /// The rows whose file lacked a column altogether, as the column's name in lower case and a
    /// range of rows. A store treats a missing column differently from an empty cell.
    pub absences: Vec<(String, Range<usize>)>,
    /// Each file that was read, with the rows that came from it, in order. The list is empty once
    /// any rows have been dropped.
    pub origins: Vec<(PathBuf, Range<usize>)>,
    /// The type that each column of a Parquet input was stored as, with the column's path of names.
    pub(super) stored: Vec<(Vec<String>, Stored)>,
    /// The Parquet files that were read directly, rather than from an archive or a pipe.
    pub(super) originals: Vec<Original>,
    /// The columns that became text because two inputs gave them types that spell the same value
    /// differently, each with the two types.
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
    /// Records a broken line among the rejects if `--rejects` was given. Otherwise fails with the
    /// line's error.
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

    /// Adds a file's name to every warning and rejected line noted so far.
    pub(super) fn locate(&mut self, file: &Path) {
        let file = file.display();
        self.warnings.iter_mut().for_each(|warning| *warning = format!("{file}: {warning}"));
        self.rejects.iter_mut().for_each(|reject| reject.file = file.to_string());
    }

    /// Adds another input's notes to these. Absences and origins are not added, because their row
    /// numbers count from the start of the other input.
    pub(super) fn absorb(&mut self, other: Self) {
        self.warnings.extend(other.warnings);
        self.rejects.extend(other.rejects);
        self.renames.extend(other.renames);
        self.aligned.extend(other.aligned);
        self.stored.extend(other.stored);
        self.originals.extend(other.originals);
        self.clashes.extend(other.clashes);
    }

    /// Returns the file that a row came from, and the row's number in it, counted from 1.
    pub fn origin_of(&self, row: usize) -> Option<(&Path, usize)> {
        let next = self.origins.partition_point(|(_, rows)| rows.end <= row);
        let (file, rows) = self.origins.get(next).filter(|(_, rows)| rows.contains(&row))?;
        Some((file, row - rows.start + 1))
    }

    /// Returns the runs of rows whose file lacked a column altogether.
    pub fn rows_without(&self, column: &str) -> impl Iterator<Item = &Range<usize>> {
        let name = column.to_lowercase();
        let absences = self.absences.iter().filter(move |(absent, _)| *absent == name);
        absences.map(|(_, rows)| rows).filter(|rows| !rows.is_empty())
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
