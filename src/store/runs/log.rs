//! The list that `onefold runs` prints.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use crate::Result;
use crate::base::clock;
use crate::base::grid::grid;
use crate::base::numbers;
use crate::store::transaction::Transaction;
use crate::store::transaction::format::Format;

/// The commands that have changed a store, in order. It displays as text for a terminal.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(transparent)]
pub struct RunLog(Vec<Entry>);

#[derive(Debug, Clone, Serialize)]
struct Entry {
    run: u64,
    time: String,
    command: String,
    undone_by: Option<u64>,
    #[serde(flatten)]
    figures: IndexMap<String, u64>,
}

impl RunLog {
    /// Returns the number of the last run, or 0 before the first. A reader of
    /// [`Store::feed`](crate::Store::feed) passes it next time, to get only what is new.
    pub fn last(&self) -> u64 {
        self.0.last().map_or(0, |entry| entry.run)
    }

    pub(in crate::store) fn of(tx: &mut Transaction) -> Result<Self> {
        if tx.format == Format::First {
            return Ok(Self::default());
        }
        let sql =
            "SELECT run, happened_at, command, undone_by, figures FROM onefold_runs ORDER BY run";
        let entries = tx.database.collect(sql, |row| Entry {
            run: row[0].integer() as u64,
            time: clock::spelt(row[1].integer()),
            command: row[2].text().into(),
            undone_by: Some(row[3].integer() as u64).filter(|&run| run > 0),
            figures: serde_json::from_str(row[4].text()).unwrap_or_default(),
        });
        entries.map(Self)
    }
}

impl fmt::Display for RunLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const FIGURES: [&str; 7] =
            ["new", "changed", "missing", "merges", "splits", "records", "clusters"];
        let cells = |Entry { run, time, command, undone_by, figures }: &Entry| {
            let fate = undone_by.map_or(String::new(), |run| format!(", undone by {run}"));
            let figures = FIGURES
                .map(|name| figures.get(name).copied().map(numbers::count).unwrap_or_default());
            [&[run.to_string(), time.clone(), format!("{command}{fate}")][..], &figures].concat()
        };
        let header =
            Vec::from_iter(["run", "time", "command"].into_iter().chain(FIGURES).map(String::from));
        f.write_str(&grid(&Vec::from_iter([header].into_iter().chain(self.0.iter().map(cells))), 3))
    }
}
