//! Compares a batch with the store, to find which records are new, changed, unchanged or missing.
//!
//! Every new or changed record gets a version, and a sync never overwrites one.

use super::absent_columns::AbsentColumns;
use super::presence::{Absent, Known, Presence};
use crate::Result;
use crate::base::ids::{ClusterId, RecordId};
use crate::config::Config;
use crate::io::table::{Batch, JsonRows, RecordName, Source};
use crate::store::SyncJob;
use crate::store::db::tables::{RECORDS, VERSIONS};
use crate::store::db::{Action, row};
use crate::store::given::state::{State, VersionId};
use crate::store::runs::changes::{Change, RecordChange};
use crate::store::transaction::Transaction;
use crate::store::transaction::records::Decoded;

/// A record that is new or has changed, and so has to be matched.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub record: RecordId,
    pub version: VersionId,
    /// The record's row in the batch.
    pub row: RecordId,
}

/// A batch, with what has become of each of its records. The new ones get their rows in the
/// database only later, once they have clusters.
#[derive(Default)]
pub(crate) struct Tracked {
    pub batch: Batch,
    /// The change to each row of the batch. `known` has that row's stored record, if there is one.
    changes: Vec<Change>,
    known: Vec<Option<Known>>,
    missing: Vec<Absent>,
    pub arrivals: Vec<Arrival>,
    pub absent_columns: AbsentColumns,
    pub warnings: Vec<String>,
}

impl Tracked {
    /// Compares a batch with the store. It notes when each record was seen, and stores the values
    /// of those that are new or changed.
    pub fn of(
        mut batch: Batch,
        tx: &mut Transaction,
        config: &Config,
        sync: &SyncJob,
    ) -> Result<Self> {
        let presence = Presence::take(&mut batch, tx, sync.snapshot)?;
        if !sync.force {
            presence.check(tx, sync.is_dry_run).map_err(|error| error.at(&sync.store.address))?;
        }
        presence.write(&batch, tx)?;
        let absent_columns = AbsentColumns::fill_in(&mut batch, &presence.known, tx)?;
        let mut warnings = presence.warnings(&batch);
        warnings.extend(absent_columns.warning());
        let now = tx.now;
        let Presence { known, absent: missing, .. } = presence;
        let Batch { table, digests, .. } = &batch;
        let change = |(known, digest): (&Option<Known>, &u64)| match known {
            None => Change::New,
            Some(known) if known.digest == *digest => Change::Unchanged,
            Some(_) => Change::Changed,
        };
        let changes: Vec<Change> = known.iter().zip(digests.iter()).map(change).collect();
        // Matching and merging break ties by the lower record number. So records are numbered in
        // the order that should break them: by id, or as in the input if a merge rule asks for the
        // first.
        let state = &mut tx.state;
        let mut rows = table.order.clone();
        rows.retain(|&row| changes[row] != Change::Unchanged);
        if config.merge.follows_input_order() {
            rows.sort_unstable();
        }
        let mut arrivals = Vec::new();
        for &row in &rows {
            let record = known[row].map_or(state.next_record, |known| known.record);
            arrivals.push(Arrival { record, version: state.next_version, row });
            state.next_record.0 += u32::from(record == state.next_record);
            state.next_version.0 += 1;
        }

        let columns = state.schema.admit_all(table, &rows)?;
        let data = JsonRows::of(&Vec::from_iter(columns.iter().map(Option::as_ref)), rows.len())?;
        // In a first load these are all the records. Keeping them in memory spares reading them
        // back for matching.
        if state.records == 0 {
            let versions = arrivals.iter().map(|arrival| arrival.version).collect();
            tx.decoded = Some(Decoded::of(versions, &columns, &state.schema)?);
        }
        let versions = arrivals
            .iter()
            .zip(data.iter())
            .map(|(arrival, data)| row![arrival.version, arrival.record, now, data]);
        tx.write_undoably(&VERSIONS, Action::Insert, versions)?;
        let changed = arrivals.iter().filter(|arrival| changes[arrival.row] == Change::Changed);
        let changed = changed
            .map(|arrival| row![arrival.record, arrival.version, digests[arrival.row] as i64, now]);
        tx.write_undoably(
            &RECORDS,
            Action::Update(&["version", "digest", "last_changed"]),
            changed,
        )?;
        Ok(Self { batch, changes, known, missing, arrivals, absent_columns, warnings })
    }

    /// Returns each new record, with its source and id.
    pub fn new_records(&self) -> impl Iterator<Item = (Arrival, &str, &str)> {
        let Batch { table, ids, .. } = &self.batch;
        let new = self.arrivals.iter().filter(|arrival| self.changes[arrival.row] == Change::New);
        new.map(|&arrival| {
            (
                arrival,
                table.sources[table.source_of(arrival.row)].name.as_str(),
                ids[arrival.row].as_str(),
            )
        })
    }

    /// Returns the source and id of a record, if it is new in this batch.
    pub fn name_of_new(&self, record: RecordId, state: &State) -> Option<RecordName> {
        let (_, source, id) = self.new_records().find(|(arrival, ..)| arrival.record == record)?;
        Some(RecordName {
            source: source.into(),
            id: id.into(),
            needs_source: state.id_columns.len() > 1,
        })
    }

    /// Returns the rows of a source whose records had this kind of change.
    pub fn rows_of(&self, source: &Source, change: Change) -> impl Iterator<Item = RecordId> {
        source.rows.clone().map(RecordId::new).filter(move |&row| self.changes[row] == change)
    }

    /// Counts the records that this snapshot is the first to lack. `source` is a position among the
    /// batch's sources.
    pub fn newly_missing(&self, source: usize) -> usize {
        self.missing
            .iter()
            .filter(|absent| absent.source == source && !absent.known.was_missing)
            .count()
    }

    /// Returns the version that a row's record had before this batch. The record must not be new.
    pub fn version_before(&self, row: RecordId) -> VersionId {
        self.known[row].map(|known| known.version).unwrap_or_default()
    }

    pub fn count(&self, change: Change) -> usize {
        if change == Change::Missing {
            self.missing.len()
        } else {
            self.changes.iter().filter(|&&found| found == change).count()
        }
    }

    /// Lists what happened to each of the batch's records, and then to each missing one. `moved` is
    /// sorted by record, and gives the cluster of each record that is new or has changed cluster.
    pub fn record_changes(&self, moved: &[(RecordId, ClusterId)]) -> Vec<RecordChange> {
        let seen = self.known.iter().copied().zip(self.changes.iter().copied());
        let all =
            seen.chain(self.missing.iter().map(|absent| (Some(absent.known), Change::Missing)));
        let mut all = Vec::from_iter(all.map(|(known, change)| RecordChange {
            record: known.map_or(RecordId::NONE, |known| known.record),
            change,
            previous: known.map_or(ClusterId::UNASSIGNED, |known| known.cluster_id),
            moved_to: None,
        }));
        self.arrivals.iter().for_each(|arrival| all[arrival.row].record = arrival.record);
        for change in &mut all {
            change.moved_to = moved
                .binary_search_by_key(&change.record, |&(record, _)| record)
                .ok()
                .map(|at| moved[at].1);
        }
        all
    }

    /// Returns the source and the id for each entry of [`record_changes`](Self::record_changes).
    pub fn names(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        let Batch { table, ids, .. } = &self.batch;
        let seen = table.rows().map(|row| (table.source_of(row), &ids[row]));
        let all = seen.chain(self.missing.iter().map(|absent| (absent.source, &absent.id)));
        all.map(|(source, id)| (&*table.sources[source].name, &**id))
    }

    /// Returns the clusters in which a record has changed, gone missing or come back.
    pub fn affected_clusters(&self) -> impl Iterator<Item = ClusterId> {
        let seen = self.known.iter().zip(&self.changes).filter_map(|(known, &change)| {
            known.filter(|known| known.was_missing || change == Change::Changed)
        });
        let gone =
            self.missing.iter().map(|absent| absent.known).filter(|known| !known.was_missing);
        seen.chain(gone).map(|known| known.cluster_id)
    }
}
