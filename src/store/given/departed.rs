//! What a store remembers of the records and entities that have left it.
//!
//! An id that an undo takes back may have been seen downstream, so no other entity ever gets it.
//! If the same record comes again with the same values, its entity has the id back.
//!
//! A deleted record stays in the database's files until an erasure rewrites them. Until then,
//! `erase` must still know the record's name. Only digests are kept for both purposes.

use foldhash::{HashMap, HashSet};
use sha2::{Digest, Sha256};

use crate::Result;
use crate::base::ids::{ClusterId, RecordId};
use crate::store::db::tables::{LINGERING, RECORDS, UNDONE_IDS};
use crate::store::db::{Action, row};
use crate::store::ingest::changes::Tracked;
use crate::store::transaction::Transaction;

fn digest(text: &str) -> i64 {
    i64::from_le_bytes(Sha256::digest(text).as_chunks().0[0])
}

/// A user writes a record as `ID` or as `SOURCE:ID`.
fn name_digests(source: &str, id: &str) -> [i64; 2] {
    [digest(id), digest(&format!("{source}:{id}"))]
}

/// Returns a digest that stands for one record with one set of values.
fn record_digest(source: &str, id: &str, values_digest: i64) -> i64 {
    digest(&format!("{source}\0{id}")) ^ values_digest
}

/// A store's records and entities, as they were before an undo.
pub(crate) struct Roster {
    /// Each record, with the digests of `ID` and `SOURCE:ID`.
    records: Vec<(RecordId, [i64; 2])>,
    /// Each entity, with the digest of its canonical record.
    entities: Vec<(ClusterId, i64)>,
}

impl Roster {
    pub fn read(tx: &mut Transaction) -> Result<Self> {
        let sql = "SELECT record, source, id FROM onefold_records";
        let records = tx
            .database
            .collect(sql, |row| (row[0].id(), name_digests(row[1].text(), row[2].text())))?;
        let sql = "SELECT e.cluster_id, source, id, digest
            FROM onefold_entities e JOIN onefold_records r ON r.record = e.canonical";
        let entities = tx.database.collect(sql, |row| {
            (row[0].id(), record_digest(row[1].text(), row[2].text(), row[3].integer()))
        })?;
        Ok(Self { records, entities })
    }

    /// Stores the digests of the entities and records that the undo has taken away.
    pub fn note_departures(self, tx: &mut Transaction) -> Result<()> {
        let sql = "SELECT cluster_id FROM onefold_entities";
        let kept = HashSet::<ClusterId>::from_iter(tx.database.collect(sql, |row| row[0].id())?);
        let run = tx.journal.run;
        let undone = self.entities.into_iter().filter(|(id, _)| !kept.contains(id));
        let rows = undone.map(|(id, digest)| row![id, digest, run]);
        tx.database.write(&UNDONE_IDS, Action::Insert, rows)?;

        let next_record = tx.state.next_record;
        let deleted = self.records.into_iter().filter(|&(record, _)| record >= next_record);
        note_lingering_digests(tx, deleted.flat_map(|(_, digests)| digests).collect())
    }
}

/// The cluster ids that an undo took back, each under the record whose entity may have it again.
#[derive(Default)]
pub(crate) struct UndoneIds(HashMap<RecordId, ClusterId>);

impl UndoneIds {
    /// Finds the records that can claim an undone id, among the batch's new records and the members
    /// of the `entities`.
    pub fn find(
        tx: &mut Transaction,
        tracked: &Tracked,
        entities: &[Vec<RecordId>],
    ) -> Result<Self> {
        let sql =
            "SELECT record_digest, cluster_id FROM onefold_undone_ids ORDER BY cluster_id DESC";
        let undone = tx.database.collect(sql, |row| (row[0].integer(), row[1].id()))?;
        let undone = HashMap::<i64, ClusterId>::from_iter(undone);
        let mut claims = HashMap::default();
        if undone.is_empty() {
            return Ok(Self(claims));
        }
        let mut claim = |record, digest| claims.extend(undone.get(&digest).map(|&id| (record, id)));
        for (arrival, source, id) in tracked.new_records() {
            let values_digest = tracked.batch.digests[arrival.row] as i64;
            claim(arrival.record, record_digest(source, id, values_digest));
        }
        let keys = entities.iter().flatten().map(|&record| row![record]);
        let columns = ["record", "source", "id", "digest"];
        tx.database.find(&RECORDS, &["record"], keys, &columns, |row| {
            claim(row[0].id(), record_digest(row[1].text(), row[2].text(), row[3].integer()));
        })?;
        Ok(Self(claims))
    }

    /// Returns the oldest undone id that any of an entity's records can claim.
    pub fn claimed_by(&self, records: &[RecordId]) -> Option<ClusterId> {
        records.iter().filter_map(|record| self.0.get(record)).copied().min()
    }

    /// Removes the ids that have now been `given` back from the table of undone ids.
    pub fn settle(self, tx: &mut Transaction, given: &HashSet<ClusterId>) -> Result<()> {
        let taken = self.0.into_values().filter(|id| given.contains(id)).map(|id| row![id]);
        tx.database.write(&UNDONE_IDS, Action::Delete("cluster_id"), taken)
    }
}

/// Notes that the values of deleted records are still in the files. Each name is a source and an
/// id.
pub(crate) fn note_lingering<'a>(
    tx: &mut Transaction,
    names: impl Iterator<Item = (&'a str, &'a str)>,
) -> Result<()> {
    note_lingering_digests(tx, names.flat_map(|(source, id)| name_digests(source, id)).collect())
}

fn note_lingering_digests(tx: &mut Transaction, mut digests: Vec<i64>) -> Result<()> {
    digests.sort_unstable();
    digests.dedup();
    let keys = digests.iter().map(|&digest| row![digest]);
    tx.database.write(&LINGERING, Action::Delete("name_digest"), keys)?;
    let run = tx.journal.run;
    tx.database.write(&LINGERING, Action::Insert, digests.iter().map(|&digest| row![digest, run]))
}

/// Whether a deleted record's values may still be in the files. `name` is `ID` or `SOURCE:ID`.
pub(crate) fn is_lingering(tx: &mut Transaction, name: &str) -> Result<bool> {
    let mut is_found = false;
    let (source, id) = name.split_at(name.find(':').unwrap_or(0));
    let folded = tx.state.asked.sync.fold_id_case.then(|| source.to_owned() + &id.to_lowercase());
    let key = [name].into_iter().chain(folded.as_deref()).map(|name| row![digest(name)]);
    tx.database.find(&LINGERING, &["name_digest"], key, &["run"], |_| is_found = true)?;
    Ok(is_found)
}

/// Forgets the records that were deleted up to a run. It is called once the files have been
/// rewritten.
pub(crate) fn forget_lingering(tx: &mut Transaction, last_run: i64) -> Result<()> {
    tx.database.execute(&format!("DELETE FROM onefold_lingering WHERE run <= {last_run}"))
}
