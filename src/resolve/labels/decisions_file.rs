//! Keeps decisions in a CSV file, which is replaced whole at each change.

use std::fmt;
use std::path::{Path, PathBuf};

use super::file::WITHDRAWN;
use super::{Amendment, DECISIONS_FILE, Decision, DecisionStorage, Plan, Records, read_decisions};
use crate::base::clock;
use crate::base::naming::shell_word;
use crate::io::table::write::{Staging, csv_line, unguarded};
use crate::io::table::{Input, ROW_HASH_COLUMNS};
use crate::{Error, Result};

/// The columns of a decisions file. The last two hold hashes of the rows' values, and are written
/// only if some records have row numbers for ids.
const HEADER: [&str; 9] = [
    "source_l",
    "id_l",
    "source_r",
    "id_r",
    "label",
    "reviewer",
    "decided_at",
    ROW_HASH_COLUMNS[0],
    ROW_HASH_COLUMNS[1],
];
/// How many columns a decisions file has when it needs no row hashes.
const USUAL_WIDTH: usize = 7;
/// The position of the `label` column in `HEADER`.
const LABEL: usize = 4;

type Line = Vec<String>;

#[derive(Debug)]
pub(crate) struct DecisionsFile {
    path: PathBuf,
    /// Whether this is the output folder's `decisions.csv`, which a run finds without
    /// `--decisions`.
    is_usual: bool,
    /// Whether a store reads this file. A store remembers the decisions that it has read, so a
    /// withdrawn decision must be marked in the file and not just deleted.
    is_for_store: bool,
}

impl DecisionsFile {
    pub fn named(path: PathBuf) -> Self {
        Self { path, is_usual: false, is_for_store: false }
    }

    pub fn in_folder(folder: &Path) -> Self {
        Self { is_usual: true, ..Self::named(folder.join(DECISIONS_FILE)) }
    }

    pub fn for_store(self, is_for_store: bool) -> Self {
        Self { is_for_store, ..self }
    }

    fn is_empty(&self) -> bool {
        !self.path.exists() || self.path.metadata().is_ok_and(|file| file.len() == 0)
    }

    /// Reads the cells of the lines after the header. Fails unless the file has the columns of
    /// `HEADER`: a file of labels in another layout can be read, but cannot be rewritten.
    fn lines(&self) -> Result<Vec<Line>> {
        if self.is_empty() {
            return Ok(Vec::new());
        }
        let read = || {
            let mut reader = csv::ReaderBuilder::new().flexible(true).from_path(&self.path).ok()?;
            let header = reader.headers().ok()?;
            if *header != HEADER[..] && *header != HEADER[..USUAL_WIDTH] {
                return None;
            }
            let cells = |line: csv::StringRecord| {
                line.iter().map(|cell| unguarded(cell).to_owned()).collect()
            };
            reader.into_records().map(|line| line.ok().map(cells)).collect::<Option<Vec<Line>>>()
        };
        let mut lines = read().ok_or_else(|| {
            let header = HEADER[..USUAL_WIDTH].join(",");
            Error::input("decisions cannot be added to a file of this layout")
                .in_file(&self.path)
                .mend(format!(
                    "move it and --import it, or save it as UTF-8 with the header {header}"
                ))
        })?;
        // Blank lines are dropped, as `read_decisions` drops them, so that a decision's `place` is
        // its position in `lines`.
        lines.retain(|line| line.iter().any(|cell| !cell.trim().is_empty()));
        Ok(lines)
    }

    /// Returns the file's contents after the change that `plan` makes, or `None` if it makes none.
    fn amended(&self, records: &Records, plan: Plan) -> Result<Option<Vec<u8>>> {
        let mut lines = Vec::from_iter(self.lines()?.into_iter().map(|line| (None, line)));
        let standing = self.read(records)?.0;
        for decision in &standing {
            lines.get_mut(decision.place).into_iter().for_each(|line| line.0 = decision.time);
        }
        let Amendment { added, withdrawn } = plan(standing)?;
        if added.is_empty() && withdrawn.is_empty() {
            return Ok(None);
        }
        for Decision { place, .. } in withdrawn {
            match self.is_for_store {
                true => lines[place].1[LABEL] = WITHDRAWN.into(),
                false => lines[place].1.clear(),
            }
        }
        lines.retain(|(_, line)| !line.is_empty());
        for decision in &added {
            // A decision that an undo brings back must not overrule later decisions, so it is
            // inserted by its date. If it has no date, it goes back to its old position.
            let at = match decision.time {
                None => decision.place.min(lines.len()),
                time => lines.iter().rposition(|line| line.0 <= time).map_or(0, |at| at + 1),
            };
            lines.insert(at, (decision.time, line_of(decision, records)?));
        }
        let lines = Vec::from_iter(lines.into_iter().map(|(_, line)| line));
        let width = if lines.iter().any(|line| line.len() > USUAL_WIDTH) {
            HEADER.len()
        } else {
            USUAL_WIDTH
        };
        let mut text = csv_line(HEADER[..width].iter().copied())?;
        for line in &lines {
            text.extend(csv_line((0..width).map(|at| line.get(at).map_or("", String::as_str)))?);
        }
        Ok(Some(text))
    }
}

fn line_of(Decision { label, reviewer, time, .. }: &Decision, records: &Records) -> Result<Line> {
    let rows = [label.rows.0, label.rows.1];
    let names = records.table.record_names(&rows)?;
    let mut line = Line::from_iter(names.into_iter().flat_map(|name| [name.source, name.id]));
    line.extend([
        label.word().into(),
        reviewer.clone().unwrap_or_default(),
        time.map(clock::spelt).unwrap_or_default(),
    ]);
    let hashes = records.table.row_hashes()?;
    line.extend(
        rows.iter()
            .filter_map(|row| hashes.get(row.index()))
            .map(|hash| hash.map(|hash| hash.to_string()).unwrap_or_default()),
    );
    Ok(line)
}

impl DecisionStorage for DecisionsFile {
    fn read(&self, records: &Records) -> Result<(Vec<Decision>, Option<String>)> {
        match self.is_empty() {
            true => Ok(Default::default()),
            false => read_decisions(&Input::path(&self.path), &records.directory),
        }
    }

    fn check(&self) -> Result<()> {
        self.lines().map(drop)
    }

    fn amend(&self, records: &Records, plan: Plan) -> Result<()> {
        Staging::rewrite_alone(&self.path, || self.amended(records, plan))
    }

    fn next_step(&self) -> String {
        let job = if self.is_for_store { "Sync" } else { "Run the job" };
        match self.is_usual {
            true => format!("{job} into the same folder again, and it will obey the decisions."),
            false => format!(
                "{job} again with --decisions {}, and it will obey them.",
                shell_word(&self.to_string())
            ),
        }
    }
}

impl fmt::Display for DecisionsFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}
