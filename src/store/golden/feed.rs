//! The feed tells downstream systems what has happened to each entity, run by run.
//!
//! A row holds its entity's whole state, and not a difference. So an undo or an erasure can take
//! rows out, as long as a new row follows. Whichever rows a reader has seen, it ends with the
//! golden records.

use foldhash::HashMap;
use polars::prelude::*;

use super::Touched;
use super::members::Members;
use crate::base::ids::ClusterId;
use crate::base::naming::first_free;
use crate::base::packed::Strings;
use crate::base::seeded::{hash_text, mix};
use crate::io::table::{Schema, Texts};
use crate::store::db::tables::{ENTITIES, FEED, RUNS};
use crate::store::db::{Action, Value, row};
use crate::store::transaction::Transaction;
use crate::store::transaction::format::Format;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct GoldenRecord<'a> {
    pub id: ClusterId,
    pub records: usize,
    pub is_missing: bool,
    pub data: &'a str,
}

impl GoldenRecord<'_> {
    fn digest(self) -> i64 {
        (hash_text(self.data) ^ mix(2 * self.records as u64 + u64::from(self.is_missing))) as i64
    }
}

/// Adds a row for each golden record that has changed and for each touched entity that has ended.
/// `records` has the touched entities that still exist. Returns how many rows were added.
pub(super) fn append<'a>(
    tx: &mut Transaction,
    touched: &Touched,
    records: impl Iterator<Item = GoldenRecord<'a>>,
) -> Result<usize> {
    let mut current = current(tx, touched)?;
    let mut ended = touched.withdrawn.clone();
    let mut superseded = Vec::new();
    let mut changed = Vec::new();
    for record in records {
        let digest = record.digest();
        let (event, other) = match (current.remove(&record.id), ended.remove(&record.id)) {
            (Some((_, known)), _) if known == digest => continue,
            (Some((number, _)), _) => {
                superseded.push(number);
                ("updated", None)
            }
            (None, Some(true)) => ("updated", None),
            (None, _) => touched
                .split_from
                .get(&record.id)
                .map_or(("created", None), |&id| ("split_from", Some(id))),
        };
        changed.push((event, other, digest, record));
    }
    superseded.extend(current.values().map(|&(number, _)| number));
    superseded.sort_unstable();
    let superseded = superseded.into_iter().map(|number| row![number, false]);
    tx.database.write(&FEED, Action::Update(&["is_current"]), superseded)?;

    let ended = with_successors(tx, current.into_keys().chain(ended.into_keys()).collect())?;
    let count = changed.len() + ended.len();
    let run = tx.journal.run;
    let changed = changed.into_iter().map(|(event, other, digest, record)| {
        row![
            Value::Null,
            run,
            event,
            record.id,
            other,
            true,
            digest,
            record.is_missing,
            record.records as i64,
            record.data
        ]
    });
    let ended = ended.into_iter().map(|(id, successor)| {
        let event = if successor.is_some() { "merged_into" } else { "retired" };
        row![
            Value::Null,
            run,
            event,
            id,
            successor,
            false,
            Value::Null,
            Value::Null,
            Value::Null,
            Value::Null
        ]
    });
    let rows = changed.chain(ended).zip(tx.database.next_key(&FEED)?..).map(|(mut row, number)| {
        row[0] = number.into();
        row
    });
    tx.database.write(&FEED, Action::Insert, rows).map(|()| count)
}

/// Finds each touched entity's current row in the feed, and returns the row's number and digest.
fn current(tx: &mut Transaction, touched: &Touched) -> Result<HashMap<ClusterId, (i64, i64)>> {
    let mut current = HashMap::default();
    let keys = (!touched.are_all).then(|| touched.ids.iter().map(|&id| row![id]));
    let columns = ["cluster_id", "number", "digest", "is_current"];
    tx.database.find_or_scan(&FEED, "cluster_id", keys, &columns, |row| {
        current.extend(
            (row[3].integer() == 1)
                .then(|| (row[0].id::<ClusterId>(), (row[1].integer(), row[2].integer()))),
        );
    })?;
    Ok(current)
}

/// Sorts the ids of ended entities, and pairs each with the entity that it was merged into, if any.
fn with_successors(
    tx: &mut Transaction,
    mut ids: Vec<ClusterId>,
) -> Result<Vec<(ClusterId, Option<ClusterId>)>> {
    ids.sort_unstable();
    ids.dedup();
    let mut successors = HashMap::<ClusterId, ClusterId>::default();
    let keys = ids.iter().map(|&id| row![id]);
    tx.database.find(&ENTITIES, &["cluster_id"], keys, &["cluster_id", "successor"], |row| {
        successors.extend(
            row[1]
                .optional_id::<ClusterId>()
                .map(|successor| (row[0].id::<ClusterId>(), successor)),
        );
    })?;
    Ok(ids.into_iter().map(|id| (id, successors.get(&id).copied())).collect())
}

/// Deletes the feed's rows from `first_run` on, and notes their entities as needing new rows.
pub(crate) fn withdraw_runs(
    tx: &mut Transaction,
    first_run: i64,
    touched: &mut Touched,
) -> Result<()> {
    let rows = format!("FROM onefold_feed WHERE run >= {first_run}");
    tx.database.collect(&format!("SELECT cluster_id, is_current {rows}"), |row| {
        *touched.withdrawn.entry(row[0].id()).or_default() |= row[1].integer() == 1;
    })?;
    tx.database.execute(&format!("DELETE {rows}"))
}

/// Deletes every row of the feed that holds values of these entities.
pub(crate) fn withdraw_values(
    tx: &mut Transaction,
    ids: &[ClusterId],
    touched: &mut Touched,
) -> Result<()> {
    let mut numbers = Vec::new();
    let keys = ids.iter().map(|&id| row![id]);
    let columns = ["number", "cluster_id", "is_current", "record_count"];
    tx.database.find(&FEED, &["cluster_id"], keys, &columns, |row| {
        numbers.extend((row[3].integer() > 0).then(|| row[0].integer()));
        touched.withdrawn.extend((row[2].integer() == 1).then(|| (row[1].id::<ClusterId>(), true)));
    })?;
    tx.database.write(
        &FEED,
        Action::Delete("number"),
        numbers.into_iter().map(|number| row![number]),
    )
}

/// Returns the feed's rows from the runs after `since`, in order.
pub(crate) fn read(tx: &mut Transaction, since: u64) -> Result<DataFrame> {
    if tx.format == Format::First {
        let error = Error::call("an earlier release wrote this store, so it has no feed yet");
        return Err(error.at(&tx.store.address).mend("run `onefold sync --store STORE` once"));
    }
    let last = tx.database.next_key(&RUNS)? as u64 - 1;
    if since > last {
        let error = Error::call(format!("the store has had no run {since}; its last is {last}"));
        return Err(error
            .at(&tx.store.address)
            .mend("if it was restored or made anew, read it from 0"));
    }
    let sql = format!(
        "SELECT f.run, happened_at, cluster_id, other_cluster_id, missing, record_count, event, data
        FROM onefold_feed f JOIN onefold_runs r ON r.run = f.run WHERE f.run > {since} ORDER BY number"
    );
    let [mut events, mut data] = [Strings::default(), Strings::default()];
    let numbers = tx.database.collect(&sql, |row| {
        events.push(row[6].text());
        data.push(row[7].optional_text().unwrap_or("[]"));
        [0, 1, 2, 3, 4, 5].map(|at| matches!(row[at], Value::Integer(_)).then(|| row[at].integer()))
    })?;
    let integers = |name: &str, at: usize| {
        Series::new(name.into(), Vec::from_iter(numbers.iter().map(|row| row[at])))
    };
    let times = Int64Chunked::from_iter_options(
        "run_at".into(),
        numbers.iter().map(|row| Some(row[1]? * 1000)),
    );
    let leading = [
        integers("run", 0),
        times.into_datetime(TimeUnit::Milliseconds, Some(TimeZone::UTC)).into_series(),
        Texts::from_iter(events.iter().map(Some)).into_series("event".into()),
        integers("cluster_id", 2),
        integers("other_cluster_id", 3),
        integers("missing", 4).cast(&DataType::Boolean)?,
        integers("record_count", 5),
    ];

    // A merge rule can change a column's type, as `sum` does. Merging no records shows the types
    // cheaply.
    let config = tx.trained()?.config().clone();
    let schema = Schema::of_columns(
        &Members::read_some(tx, &[], &HashMap::default())?.merge(&config).columns()?,
    );
    let merged = schema.decode(&Vec::from_iter(data.iter()), |_| true)?.frame;
    let mut columns = Vec::from(leading.map(Column::from));
    for column in merged.columns() {
        let name = first_free(column.name(), |name| {
            columns.iter().any(|earlier| earlier.name().eq_ignore_ascii_case(name))
        });
        columns.push(column.clone().with_name(name.into()));
    }
    Ok(DataFrame::new(numbers.len(), columns)?)
}
