//! Lists a store's records with their ids, versions and clusters, and reads them as a table.

use foldhash::HashMap;

use super::state::VersionId;
use crate::Result;
use crate::base::ids::{ClusterId, ProfileId, RecordId};
use crate::base::packed::Strings;
use crate::io::table::{Directory, Source, Table};
use crate::store::db::row;
use crate::store::db::tables::RECORDS;
use crate::store::index::Placement;
use crate::store::ingest::changes::Tracked;
use crate::store::transaction::Transaction;

/// Some or all of a store's records. They are ordered by source, and then by when they came.
pub(crate) struct RecordList {
    entries: Vec<Entry>,
    ids: Strings,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    source: usize,
    record: RecordId,
    version: VersionId,
    cluster_id: ClusterId,
    is_missing: bool,
    /// The position of the record's id in the list's `ids`.
    id: u32,
}

impl RecordList {
    /// Lists all the records, with the new ones of a `pending` batch that are not in the database
    /// yet.
    pub fn read(tx: &mut Transaction, pending: Option<&Tracked>) -> Result<Self> {
        Self::read_some(tx, None, pending)
    }

    /// Lists the records of some clusters. Those of the `known` clusters are not looked up.
    pub fn of_clusters(
        tx: &mut Transaction,
        ids: &[ClusterId],
        known: &HashMap<ClusterId, Vec<RecordId>>,
    ) -> Result<Self> {
        // The database's index gives the records' numbers without reading their rows. The rows are
        // then found far faster in the order of those numbers.
        let mut records =
            Vec::from_iter(ids.iter().filter_map(|id| known.get(id)).flatten().copied());
        let keys = ids.iter().filter(|id| !known.contains_key(id)).map(|&id| row![id]);
        tx.database
            .find(&RECORDS, &["cluster_id"], keys, &["record"], |row| records.push(row[0].id()))?;
        records.sort_unstable();
        Self::read_some(tx, Some(&records), None)
    }

    fn read_some(
        tx: &mut Transaction,
        records: Option<&[RecordId]>,
        pending: Option<&Tracked>,
    ) -> Result<Self> {
        let mut ids = Strings::default();
        let sources = &tx.state.id_columns;
        let mut entry =
            |source: &str, id: &str, record: RecordId, version, cluster_id, is_missing| {
                ids.push(id);
                let source =
                    sources.get_index_of(source).filter(|_| record < tx.state.next_record)?;
                Some(Entry {
                    source,
                    record,
                    version,
                    cluster_id,
                    is_missing,
                    id: ids.len() as u32 - 1,
                })
            };
        let mut entries = Vec::new();
        let keys = records.map(|records| records.iter().map(|&record| row![record]));
        let columns = ["source", "id", "record", "version", "cluster_id", "missing"];
        tx.database.find_or_scan(&RECORDS, "record", keys, &columns, |row| {
            let is_missing = row[5].integer() == 1;
            entries.push(entry(
                row[0].text(),
                row[1].text(),
                row[2].id(),
                row[3].id(),
                row[4].id(),
                is_missing,
            ));
        })?;
        let new = pending.into_iter().flat_map(Tracked::new_records);
        entries.extend(new.map(|(arrival, source, id)| {
            entry(source, id, arrival.record, arrival.version, ClusterId::UNASSIGNED, false)
        }));
        let mut entries: Vec<Entry> =
            entries.into_iter().collect::<Option<_>>().ok_or_else(|| tx.damaged())?;
        entries.sort_unstable();
        Ok(Self { entries, ids })
    }

    /// Returns the records in the versions that the model was trained on, without any that were
    /// erased since.
    ///
    /// Each record that is added or changed takes the next version number. So the training saw
    /// every version but the last `arrivals`.
    pub fn as_trained(&self, tx: &mut Transaction) -> Result<Self> {
        let first_later = tx.state.next_version.index().saturating_sub(tx.trained()?.arrivals);
        let sql = format!(
            "SELECT record, max(version) FROM onefold_versions WHERE version \
             < {first_later} GROUP BY record"
        );
        let then = tx.database.collect(&sql, |row| (row[0].id(), row[1].id()))?;
        let then: HashMap<RecordId, VersionId> = then.into_iter().collect();
        let as_then = |entry: &Entry| Some(Entry { version: *then.get(&entry.record)?, ..*entry });
        Ok(Self {
            entries: self.entries.iter().filter_map(as_then).collect(),
            ids: self.ids.clone(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Returns the record in each row.
    pub fn records(&self) -> Vec<RecordId> {
        self.entries.iter().map(|entry| entry.record).collect()
    }

    /// Returns the cluster of each row.
    pub fn cluster_ids(&self) -> impl Iterator<Item = ClusterId> {
        self.entries.iter().map(|entry| entry.cluster_id)
    }

    /// Returns whether each row's record has gone missing from its source.
    pub fn are_missing(&self) -> Vec<bool> {
        self.entries.iter().map(|entry| entry.is_missing).collect()
    }

    /// Returns the record in each row, with its version and cluster. The profiles are left unset.
    pub fn placements(&self) -> impl Iterator<Item = (RecordId, Placement)> {
        self.entries.iter().map(|&Entry { record, version, cluster_id, .. }| {
            (record, Placement { version, profile: ProfileId::NONE, cluster_id })
        })
    }

    fn sources(&self, tx: &Transaction) -> impl Iterator<Item = Source> {
        let start = |source: usize| self.entries.partition_point(|entry| entry.source < source);
        tx.state
            .id_columns
            .keys()
            .enumerate()
            .map(move |(at, name)| Source { name: name.clone(), rows: start(at)..start(at + 1) })
    }

    /// Returns a directory that finds a record's lasting number by its source and id.
    pub fn directory(&self, tx: &Transaction) -> Directory {
        let by_id = |Source { name, rows }| {
            (
                name,
                self.entries[rows]
                    .iter()
                    .map(|entry| (self.ids[entry.id].to_owned(), entry.record))
                    .collect(),
            )
        };
        Directory::new(self.sources(tx).map(by_id).collect(), tx.state.asked.sync.fold_id_case)
    }

    pub fn table(&self, tx: &mut Transaction) -> Result<Table> {
        let versions: Vec<VersionId> = self.entries.iter().map(|entry| entry.version).collect();
        let mut table = tx.whole_table(versions)?;
        let ids = self.entries.iter().map(|entry| Some(&self.ids[entry.id])).collect();
        tx.state.schema.name(&mut table, self.sources(tx).collect(), ids);
        table.id_columns = tx.state.id_columns.values().flatten().cloned().collect();
        table.has_folded_ids = tx.state.asked.sync.fold_id_case;
        Ok(table)
    }
}
