//! Takes golden records, and adds a row to the feed for each that differs from its last; or takes
//! a run, and gives the rows after it.
//!
//! A row has its entity's whole state. So rows can be taken out, for an undo or an erasure, as long
//! as a new one follows: whatever a reader has seen, it ends with the golden records.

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
use crate::store::format::Format;
use crate::store::transaction::Transaction;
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

/// `records` are those of the touched entities that are in use. Gives how many rows were added.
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
    let changed = changed.into_iter().map(|(event, other, digest, own)| {
        row![
            Value::Null,
            run,
            event,
            own.id,
            other,
            true,
            digest,
            own.is_missing,
            own.records as i64,
            own.data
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

/// The number and the digest of each touched entity's golden record.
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

/// In order.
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

/// Takes out the rows of a run and of all later ones.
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

/// Takes out every row that has values of some entities.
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
    tx.database.write(&FEED, Action::Delete("number"), numbers.into_iter().map(|own| row![own]))
}

/// The rows of the runs after one, in order.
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
        Series::new(name.into(), Vec::from_iter(numbers.iter().map(|own| own[at])))
    };
    let times = Int64Chunked::from_iter_options(
        "run_at".into(),
        numbers.iter().map(|own| Some(own[1]? * 1000)),
    );
    let own = [
        integers("run", 0),
        times.into_datetime(TimeUnit::Milliseconds, Some(TimeZone::UTC)).into_series(),
        Texts::from_iter(events.iter().map(Some)).into_series("event".into()),
        integers("cluster_id", 2),
        integers("other_cluster_id", 3),
        integers("missing", 4).cast(&DataType::Boolean)?,
        integers("record_count", 5),
    ];

    // Merging no records gives the merged columns' types.
    let options = tx.trained()?.config().merge.clone();
    let schema = Schema::of_columns(&Members::read(tx, Some(&[]))?.merge(&options).columns()?);
    let merged = schema.decode(&Vec::from_iter(data.iter()), |_| true)?.frame;
    let mut columns = Vec::from(own.map(Column::from));
    for column in merged.columns() {
        let name = first_free(column.name(), |name| {
            columns.iter().any(|own| own.name().eq_ignore_ascii_case(name))
        });
        columns.push(column.clone().with_name(name.into()));
    }
    Ok(DataFrame::new(numbers.len(), columns)?)
}
