//! Keeps a judge's answers in a store. They name their records by source and id, so they outlast an
//! undo, and they go when either record is erased.

use crate::Result;
use crate::assess::judge::Answer;
use crate::store::db::tables::{self, ANSWERS};
use crate::store::db::{Action, row};
use crate::store::transaction::Transaction;

fn has_table(tx: &mut Transaction) -> Result<bool> {
    Ok(tx.database.definition_of(ANSWERS.name)?.is_some())
}

/// Returns every answer, oldest first, each with its key.
fn numbered(tx: &mut Transaction) -> Result<Vec<(i64, Answer)>> {
    if !has_table(tx)? {
        return Ok(Vec::new());
    }
    let columns = Answer::COLUMNS.join(", ");
    let sql = format!("SELECT number, {columns} FROM {} ORDER BY number", ANSWERS.name);
    let answers = tx.database.collect(&sql, |row| {
        let answer = Answer::of_cells(std::array::from_fn(|column| row[column + 1].text()));
        answer.map(|answer| (row[0].integer(), answer))
    });
    answers?.into_iter().collect::<Result<_>>().map_err(|error| error.at(ANSWERS.name))
}

pub(crate) fn read(tx: &mut Transaction) -> Result<Vec<Answer>> {
    Ok(numbered(tx)?.into_iter().map(|(_, answer)| answer).collect())
}

pub(crate) fn add(tx: &mut Transaction, answers: &[&Answer]) -> Result<()> {
    if !has_table(tx)? {
        tx.database.execute(&tables::definitions(tx.database.dialect(), [&ANSWERS]))?;
    }
    let rows = answers.iter().zip(tx.database.next_key(&ANSWERS)?..).map(|(answer, number)| {
        let mut row = row![number];
        row.extend(answer.cells().map(Into::into));
        row
    });
    tx.database.write(&ANSWERS, Action::Insert, rows)
}

/// Deletes the answers on records that are being erased, and returns how many there were.
///
/// A check keeps its row without the records and the reason, because whether the judge's other
/// answers are believed depends on it.
pub(crate) fn forget(
    tx: &mut Transaction,
    is_erased: impl Fn(&str, &str) -> bool,
) -> Result<usize> {
    let mut named = numbered(tx)?;
    named.retain(|(_, answer)| answer.records.iter().any(|[source, id]| is_erased(source, id)));
    if named.is_empty() {
        return Ok(0);
    }
    let (checks, others): (Vec<_>, Vec<_>) =
        named.iter().partition(|(_, answer)| answer.expected.is_some());
    let blanked = Action::Update(&["source_l", "id_l", "source_r", "id_r", "reason", "question"]);
    let blanks = checks.iter().map(|(number, _)| row![*number, "", "", "", "", "", ""]);
    tx.database.write(&ANSWERS, blanked, blanks)?;
    let numbers = others.iter().map(|(number, _)| row![*number]);
    tx.database.write(&ANSWERS, Action::Delete("number"), numbers).map(|()| named.len())
}
