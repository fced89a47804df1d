//! The journal makes `undo` possible. For each write of a run, it keeps the write that would take
//! it back.
//!
//! Only what a store was given or has promised is journalled. Its index and its golden records are
//! made again after an undo, and what people have decided is not undone.

use serde::{Deserialize, Serialize};

use super::Transaction;
use crate::store::db::tables::{self, JOURNAL, META, Table};
use crate::store::db::{Action, Row, Value, row};
use crate::store::given::state::State;
use crate::{Error, Result};

const ROWS_PER_STEP: usize = 50_000;

#[derive(Default)]
pub(crate) struct Journal {
    /// The number of the run that is under way.
    pub run: i64,
    pub is_kept: bool,
    /// How many steps this run has added to the journal.
    pub steps: usize,
}

/// The header of a stored step: a table, and what to do to it. The step's rows follow the header.
#[derive(Serialize, Deserialize)]
struct Step<'a> {
    table: &'a str,
    #[serde(borrow)]
    inverse: Inverse<'a>,
}

#[derive(Serialize, Deserialize)]
enum Inverse<'a> {
    /// Each row of the step is the key of a row to delete.
    Delete,
    /// Each row of the step is a whole row to insert.
    Insert,
    /// Each row of the step has a key, and then the old values of the named columns.
    Update(#[serde(borrow)] Vec<&'a str>),
}

impl Transaction<'_> {
    pub fn write_undoably<'a>(
        &mut self,
        table: &Table,
        action: Action,
        rows: impl IntoIterator<Item = Row<'a>>,
    ) -> Result<()> {
        if !self.journal.is_kept {
            return self.database.write(table, action, rows);
        }
        let mut rows = rows.into_iter().peekable();
        while rows.peek().is_some() {
            let rows = Vec::from_iter(rows.by_ref().take(ROWS_PER_STEP));
            self.keep_inverse(table, action, &rows)?;
            self.database.write(table, action, rows)?;
        }
        Ok(())
    }

    fn keep_inverse(&mut self, table: &Table, action: Action, rows: &[Row]) -> Result<()> {
        let key = table.columns[0].0;
        let keys = rows.iter().map(|row| row![row[0]]);
        let (inverse, by, columns) = match action {
            Action::Update(others) => {
                (Inverse::Update(others.into()), Some(key), [&[key], others].concat())
            }
            Action::Delete(by) => {
                (Inverse::Insert, Some(by), table.columns.iter().map(|column| column.0).collect())
            }
            Action::Insert | Action::Find { .. } => (Inverse::Delete, None, Vec::new()),
        };
        let mut bytes = Vec::new();
        append(&mut bytes, &Step { table: table.name, inverse });
        match by {
            Some(by) => {
                self.database.find(table, &[by], keys, &columns, |row| append(&mut bytes, row))?
            }
            None => keys.for_each(|key| append(&mut bytes, &key[..])),
        }
        let step = row![self.database.next_key(&JOURNAL)?, self.journal.run, &*bytes];
        self.journal.steps += 1;
        self.database.write(&JOURNAL, Action::Insert, [step])
    }
}

/// Adds an empty step, so that a run which has written nothing can still be undone.
pub(crate) fn mark(tx: &mut Transaction) -> Result<()> {
    tx.keep_inverse(&JOURNAL, Action::Insert, &[])
}

fn append(bytes: &mut Vec<u8>, item: &(impl Serialize + ?Sized)) {
    postcard::to_io(item, bytes).expect("memory takes any plain value");
}

/// Takes back the writes of a run and of all later ones, the last first.
pub(crate) fn rewind(tx: &mut Transaction, first_run: i64) -> Result<()> {
    let sql =
        format!("SELECT number FROM onefold_journal WHERE run >= {first_run} ORDER BY number DESC");
    for number in tx.database.collect(&sql, |row| row[0].integer())? {
        let sql = format!("SELECT step FROM onefold_journal WHERE number = {number}");
        let bytes = tx.database.collect(&sql, |row| row[0].bytes().to_owned())?.concat();
        let (table, inverse, rows) = read_step(&bytes).ok_or_else(|| damaged(tx))?;
        let action = match &inverse {
            Inverse::Delete => Action::Delete(table.columns[0].0),
            Inverse::Insert => Action::Insert,
            Inverse::Update(columns) => Action::Update(columns),
        };
        tx.database.write(table, action, rows)?;
    }
    tx.database.execute(&format!("DELETE FROM onefold_journal WHERE run >= {first_run}"))
}

/// Changes each earlier state of the store that an undo could bring back.
pub(crate) fn amend_states(tx: &mut Transaction, amend: impl Fn(&mut State)) -> Result<()> {
    let is_of_state = |bytes: &[u8]| {
        postcard::take_from_bytes::<Step>(bytes).is_ok_and(|(step, _)| step.table == META.name)
    };
    let steps = tx.database.collect("SELECT number, step FROM onefold_journal", |row| {
        is_of_state(row[1].bytes()).then(|| (row[0].integer(), row[1].bytes().to_owned()))
    })?;
    for (number, bytes) in steps.into_iter().flatten() {
        let (table, inverse, rows) = read_step(&bytes).ok_or_else(|| damaged(tx))?;
        let mut amended = Vec::new();
        append(&mut amended, &Step { table: table.name, inverse });
        for row in rows {
            let mut state = serde_json::from_str(row[1].text()).map_err(|_| damaged(tx))?;
            amend(&mut state);
            let state = serde_json::to_string(&state).map_err(Error::internal)?;
            append(&mut amended, &row![row[0], &*state][..]);
        }
        tx.database.write(&JOURNAL, Action::Update(&["step"]), [row![number, &*amended]])?;
    }
    Ok(())
}

fn damaged(tx: &Transaction) -> Error {
    let error = Error::database("the store's journal is damaged").at(&tx.store.address);
    error.mend("restore it from a backup")
}

fn read_step(bytes: &[u8]) -> Option<(&'static Table, Inverse<'_>, Vec<Row<'_>>)> {
    let (Step { table, inverse }, mut rest) = postcard::take_from_bytes(bytes).ok()?;
    let table = tables::all().find(|known| known.name == table)?;
    let is_known = |name: &&str| table.columns.iter().any(|(column, _)| column == name);
    let width = match &inverse {
        Inverse::Delete => 1,
        Inverse::Insert => table.columns.len(),
        Inverse::Update(columns) => columns.iter().all(is_known).then_some(columns.len() + 1)?,
    };
    let mut rows = Vec::new();
    while !rest.is_empty() {
        let row: Vec<Value>;
        (row, rest) = postcard::take_from_bytes(rest).ok()?;
        rows.push((row.len() == width).then(|| Row::from_vec(row))?);
    }
    Some((table, inverse, rows))
}
