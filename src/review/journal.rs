//! The decisions file, to which each decision is added as it is made.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chrono::{DateTime, SecondsFormat};

use crate::labels::{Label, Resolution, read_decisions};
use crate::table::write::csv_line;
use crate::table::{Directory, Table};
use crate::{Error, Result};

const HEADER: &str = "source_l,id_l,source_r,id_r,label,reviewer,decided_at";

pub(super) struct Journal {
    path: PathBuf,
    pub reviewer: String,
    pub decisions: Vec<Label>,
    unknown: Option<String>,
}

/// What one write added, by which it can be taken back.
pub(super) struct Receipt {
    lines: Vec<u8>,
    count: usize,
}

impl Journal {
    pub fn open(path: &Path, reviewer: &str, table: &Table) -> Result<Self> {
        let mut journal =
            Self { path: path.to_owned(), reviewer: reviewer.into(), decisions: Vec::new(), unknown: None };
        if !journal.contents().map_err(|error| journal.failure(error))?.is_empty() {
            (journal.decisions, journal.unknown) = read_decisions(path, &Directory::of(table)?)?;
        }
        Ok(journal)
    }

    /// Any file of labels can be read, but lines can be added only to one of this layout.
    pub fn check_layout(&self) -> Result<()> {
        let bytes = self.contents().map_err(|error| self.failure(error))?;
        let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
        if bytes.is_empty() || String::from_utf8_lossy(first_line).trim_matches(['\u{feff}', '\r']) == HEADER
        {
            return Ok(());
        }
        let error = Error::input("decisions cannot be added to a file of this layout").in_file(&self.path);
        Err(error.mend(format!("move it and --import it, or save it as UTF-8 with the header {HEADER}")))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn warnings(&self, table: &Table) -> Result<Vec<String>> {
        let contradictions = Resolution::of(&self.decisions, |row| row).contradictions(table)?;
        Ok(self.unknown.iter().cloned().chain(contradictions).collect())
    }

    /// Returns once the decisions are on the disk.
    pub fn add(&mut self, decisions: &[Label], table: &Table) -> Result<Receipt> {
        self.check_layout()?;
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
        let now = DateTime::from_timestamp(now as i64, 0)
            .unwrap_or_default()
            .to_rfc3339_opts(SecondsFormat::Secs, true);
        let mut lines = Vec::new();
        for &Label { rows: (a, b), is_same } in decisions {
            let (names, label) = (table.record_names(&[a, b])?, if is_same { "same" } else { "different" });
            let [left, right] = [&names[0], &names[1]];
            lines.extend(csv_line([
                &*left.source,
                &left.id,
                &right.source,
                &right.id,
                label,
                &self.reviewer,
                &now,
            ])?);
        }
        self.append(&lines).map_err(|error| self.failure(error))?;
        self.decisions.extend(decisions);
        Ok(Receipt { lines, count: decisions.len() })
    }

    /// Takes back the latest write, unless someone else has written since.
    pub fn take_back(&mut self, receipt: &Receipt) -> Result<()> {
        let contents = self.contents().map_err(|error| self.failure(error))?;
        let Some(kept) = contents.strip_suffix(&receipt.lines[..]) else {
            let error = Error::output("it has changed since that decision").in_file(&self.path);
            return Err(error.mend("remove the decision's line by hand"));
        };
        let file = OpenOptions::new().write(true).open(&self.path);
        file.and_then(|file| file.set_len(kept.len() as u64).and_then(|()| file.sync_all()))
            .map_err(|error| self.failure(error))?;
        self.decisions.truncate(self.decisions.len() - receipt.count);
        Ok(())
    }

    fn contents(&self) -> io::Result<Vec<u8>> {
        if self.path.exists() { fs::read(&self.path) } else { Ok(Vec::new()) }
    }

    fn append(&self, lines: &[u8]) -> io::Result<()> {
        let mut file = OpenOptions::new().append(true).create(true).open(&self.path)?;
        let before = self.contents()?;
        let lead = match before.last() {
            None => format!("{HEADER}\n"),
            Some(b'\n') => String::new(),
            Some(_) => "\n".into(),
        };
        let written = file.write_all(&[lead.as_bytes(), lines].concat()).and_then(|()| file.sync_all());
        // Half a line would make the file unreadable.
        written.or_else(|error| file.set_len(before.len() as u64).and(Err(error)))
    }

    fn failure(&self, error: io::Error) -> Error {
        let error = Error::output(format!("cannot keep decisions here: {error}")).in_file(&self.path);
        error.mend("free some space, or name another file with --decisions")
    }
}
