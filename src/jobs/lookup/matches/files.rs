//! Writes a match's results to a folder or to PostgreSQL. A folder gets all its files or none, and
//! neither an input nor the results of a dedupe are ever overwritten.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use polars::prelude::DataFrame;

use super::{Matches, saved};
use crate::io::table::Reject;
use crate::io::table::write::{ResultTable, Staging, replace_tables, write_csv};
use crate::io::warehouse::Server;
use crate::jobs::pipeline::RunKind;
use crate::jobs::pipeline::folder::{CONFIG, FolderUpdate, MODEL, REPORT, SUMMARY};
use crate::resolve::labels::Judged;
use crate::{MatchModel, Result};

const TABLES: [&str; 3] = ["matches", "candidates", "matched"];

impl Matches {
    /// Writes every file of the results into a folder. If any file cannot be written, the folder
    /// keeps what it had. This fails rather than replace a file that onefold did not write, or that
    /// has been edited since onefold wrote it.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let start = Instant::now();
        let folder = folder.as_ref();
        let index = &*self.register.index;
        let inputs = [&self.queries, &index.entries.records];
        let files = inputs.iter().flat_map(|table| table.files.clone()).collect();
        let given = index.given.files_in(folder, MatchModel::read);
        let update = FolderUpdate::for_run(RunKind::Match, folder, files, given)?;
        let staging = &update.staging;
        let (tables, data) =
            index.pool.join(|| self.stage_tables(staging), || saved::write(self, staging));
        tables.and(data)?;
        Judged::write_all(&self.judged, staging)?;
        if index.config.input.rejects {
            let rejects =
                Vec::from_iter(inputs.iter().flat_map(|table| table.notes.rejects.iter().cloned()));
            staging.write("rejects.csv", |file| write_csv(&Reject::frame(&rejects)?, file))?;
        }
        let report = self.report()?;
        staging.write(REPORT, |file| file.write_all(report.as_bytes()))?;
        staging.write(MODEL, |file| file.write_all(self.model().to_json().as_bytes()))?;
        staging.write(CONFIG, |file| file.write_all(index.config.to_toml().as_bytes()))?;
        let mut summary = self.summary.clone();
        summary.seconds.insert("write".into(), start.elapsed().as_secs_f64());
        staging.write(SUMMARY, |file| serde_json::to_writer_pretty(file, &summary))?;
        update.commit()
    }

    /// Writes the tables to PostgreSQL, as [`Outcome::write_tables`](crate::Outcome::write_tables)
    /// does.
    pub fn write_tables(&self, url: &str) -> Result<()> {
        let frames = self.frames()?;
        let tables = Vec::from_iter(TABLES.into_iter().zip(frames.iter().map(Some)));
        replace_tables(&Server::at(url), &tables, || Ok(()))
    }

    fn frames(&self) -> Result<[DataFrame; TABLES.len()]> {
        Ok([self.matches()?, self.candidates()?, self.matched()?])
    }

    fn stage_tables(&self, staging: &Staging) -> Result<()> {
        let format = self.register.index.config.output.format;
        staging.write_tables(&self.tables()?, format)
    }

    /// Returns the three result tables, whose columns keep the types that they had in the inputs.
    pub(crate) fn tables(&self) -> Result<Vec<ResultTable<'_>>> {
        let index = &*self.register.index;
        let register = &index.entries.records;
        let result = |(name, frame): (&'static str, DataFrame)| {
            let stored = |column: &str| match (name, column) {
                (_, "match_id") => register.stored_id().filter(|_| index.entries.are_rows()),
                ("matched", _) if self.queries.frame.column(column).is_ok() => {
                    self.queries.stored.get(column)
                }
                ("matched", _) => register
                    .stored
                    .get(column.strip_prefix("match_")?)
                    .filter(|_| column != "match_probability"),
                (_, "id") => self.queries.stored_id(),
                _ => None,
            };
            ResultTable::new(name, frame, stored)
        };
        Ok(TABLES.into_iter().zip(self.frames()?).map(result).collect())
    }
}
