//! Takes a reviewer's decisions, and keeps each on the disk before it returns.

use std::fmt;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;

use super::{Label, read_decisions};
use crate::table::write::csv_line;
use crate::table::{Directory, Input, Table};
use crate::{Error, Result, clock};

const HEADER: &str = "source_l,id_l,source_r,id_r,label,reviewer,decided_at";

/// It displays as its place.
pub(crate) trait DecisionStorage: fmt::Debug + fmt::Display + Send + Sync {
    /// The decisions in order, and a warning if some are on unknown records.
    fn read(&self, table: &Table) -> Result<(Vec<Label>, Option<String>)>;

    /// Fails if decisions could not be added.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Returns once the decisions are on the disk, with a receipt.
    fn add(&self, decisions: &[Label], reviewer: &str, table: &Table) -> Result<Vec<u8>>;

    fn take_back(&self, receipt: &[u8]) -> Result<()>;
}

#[derive(Debug)]
pub(crate) struct DecisionsFile(pub PathBuf);

impl DecisionStorage for DecisionsFile {
    fn read(&self, table: &Table) -> Result<(Vec<Label>, Option<String>)> {
        if self.contents()?.is_empty() {
            return Ok(Default::default());
        }
        let (decisions, warning) = read_decisions(&Input::path(&self.0), &Directory::of(table)?)?;
        Ok((decisions.into_iter().map(|decision| decision.label).collect(), warning))
    }

    /// Any file of labels can be read, but lines can be added only to one of this layout.
    fn check(&self) -> Result<()> {
        let bytes = self.contents()?;
        let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
        if bytes.is_empty()
            || String::from_utf8_lossy(first_line).trim_matches(['\u{feff}', '\r']) == HEADER
        {
            return Ok(());
        }
        let error =
            Error::input("decisions cannot be added to a file of this layout").in_file(&self.0);
        Err(error
            .mend(format!("move it and --import it, or save it as UTF-8 with the header {HEADER}")))
    }

    fn add(&self, decisions: &[Label], reviewer: &str, table: &Table) -> Result<Vec<u8>> {
        self.check()?;
        let now = clock::spelt(clock::now());
        let mut lines = Vec::new();
        for &Label { rows: (a, b), is_same } in decisions {
            let names = table.record_names(&[a, b])?;
            let label = if is_same { "same" } else { "different" };
            let [left, right] = [&names[0], &names[1]];
            lines.extend(csv_line([
                &*left.source,
                &left.id,
                &right.source,
                &right.id,
                label,
                reviewer,
                &now,
            ])?);
        }
        self.append(&self.contents()?, &lines).map_err(|error| self.failure(error)).map(|()| lines)
    }

    /// Only the latest write can be taken back, and not if someone else has written since.
    fn take_back(&self, receipt: &[u8]) -> Result<()> {
        let contents = self.contents()?;
        let Some(kept) = contents.strip_suffix(receipt) else {
            let error = Error::output("it has changed since that decision").in_file(&self.0);
            return Err(error.mend("remove the decision's line by hand"));
        };
        let file = OpenOptions::new().write(true).open(&self.0);
        file.and_then(|file| file.set_len(kept.len() as u64).and_then(|()| file.sync_all()))
            .map_err(|error| self.failure(error))
    }
}

impl DecisionsFile {
    fn contents(&self) -> Result<Vec<u8>> {
        if self.0.exists() {
            fs::read(&self.0).map_err(|error| self.failure(error))
        } else {
            Ok(Vec::new())
        }
    }

    fn append(&self, before: &[u8], lines: &[u8]) -> io::Result<()> {
        let mut file = OpenOptions::new().append(true).create(true).open(&self.0)?;
        let lead = match before.last() {
            None => format!("{HEADER}\n"),
            Some(b'\n') => String::new(),
            Some(_) => "\n".into(),
        };
        let written =
            file.write_all(&[lead.as_bytes(), lines].concat()).and_then(|()| file.sync_all());
        // Half a line would make the file unreadable.
        written.or_else(|error| file.set_len(before.len() as u64).and(Err(error)))
    }

    fn failure(&self, error: io::Error) -> Error {
        let error = Error::output(format!("cannot keep decisions here: {error}")).in_file(&self.0);
        error.mend("free some space, or name another file with --decisions")
    }
}

impl fmt::Display for DecisionsFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(f)
    }
}
