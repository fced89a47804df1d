//! Takes a batch, and gives what has become of each record since the last one. Every new or changed
//! record gets a version, and no version is ever overwritten.

use serde::{Deserialize, Serialize};

use super::absent_columns::AbsentColumns;
use super::presence::{Absent, Known, Presence};
use crate::Result;
use crate::base::ids::{ClusterId, RecordId};
use crate::config::Config;
use crate::io::table::{Batch, JsonRows, Source};
use crate::store::SyncJob;
use crate::store::db::tables::{RECORDS, VERSIONS};
use crate::store::db::{Action, row};
use crate::store::given::records::Decoded;
use crate::store::given::state::VersionId;
use crate::store::runs::changes::RecordChange;
use crate::store::transaction::Transaction;

/// A run's changes are kept, so the order of the variants is part of the format.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Change {
    New,
    Changed,
    Unchanged,
    Missing,
}

impl Change {
    pub const ALL: [Self; 4] = [Self::New, Self::Changed, Self::Unchanged, Self::Missing];

    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Changed => "changed",
            Self::Unchanged => "unchanged",
            Self::Missing => "missing",
        }
    }
}

/// A new or changed record.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub record: RecordId,
    pub version: VersionId,
    /// In the batch.
    pub row: RecordId,
}

/// A new record has no row in the database until it has its cluster.
#[derive(Default)]
pub(crate) struct Tracked {
    pub batch: Batch,
    /// For each row of the batch.
    changes: Vec<Change>,
    known: Vec<Option<Known>>,
    missing: Vec<Absent>,
    pub arrivals: Vec<Arrival>,
    pub absent_columns: AbsentColumns,
    pub warnings: Vec<String>,
}

impl Tracked {
    /// Notes when each record was seen, and stores the values of those that are new or changed.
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
        // Ties go to the lower record, so records are numbered in the order that is to break them.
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
        // These are then all the records, and need not be read back to be matched.
        if state.records == 0 {
            let versions = arrivals.iter().map(|own| own.version).collect();
            tx.decoded = Some(Decoded::of(versions, &columns, &state.schema)?);
        }
        let versions = arrivals
            .iter()
            .zip(data.iter())
            .map(|(own, data)| row![own.version, own.record, now, data]);
        tx.write_undoably(&VERSIONS, Action::Insert, versions)?;
        let changed = arrivals.iter().filter(|own| changes[own.row] == Change::Changed);
        let changed =
            changed.map(|own| row![own.record, own.version, digests[own.row] as i64, now]);
        tx.write_undoably(
            &RECORDS,
            Action::Update(&["version", "digest", "last_changed"]),
            changed,
        )?;
        Ok(Self { batch, changes, known, missing, arrivals, absent_columns, warnings })
    }

    /// Each new record, with its source and id.
    pub fn new_records(&self) -> impl Iterator<Item = (Arrival, &str, &str)> {
        let Batch { table, ids, .. } = &self.batch;
        let new = self.arrivals.iter().filter(|own| self.changes[own.row] == Change::New);
        new.map(|&own| {
            (own, table.sources[table.source_of(own.row)].name.as_str(), ids[own.row].as_str())
        })
    }

    /// The rows of one of the batch's sources that have a kind of change.
    pub fn rows_of(&self, source: &Source, change: Change) -> impl Iterator<Item = RecordId> {
        source.rows.clone().map(RecordId::new).filter(move |&row| self.changes[row] == change)
    }

    /// How many records of the batch's source at a position were present until now.
    pub fn newly_missing(&self, source: usize) -> usize {
        self.missing.iter().filter(|own| own.source == source && !own.known.was_missing).count()
    }

    /// That of a row which the store had.
    pub fn version_before(&self, row: RecordId) -> VersionId {
        self.known[row].map(|known| known.version).unwrap_or_default()
    }

    pub fn count(&self, change: Change) -> usize {
        if change == Change::Missing {
            self.missing.len()
        } else {
            self.changes.iter().filter(|&&own| own == change).count()
        }
    }

    /// The changes of the batch's records, then of the missing ones. `moved` has the cluster of
    /// each record that is new or has left its own, in order.
    pub fn record_changes(&self, moved: &[(RecordId, ClusterId)]) -> Vec<RecordChange> {
        let seen = self.known.iter().copied().zip(self.changes.iter().copied());
        let all = seen.chain(self.missing.iter().map(|own| (Some(own.known), Change::Missing)));
        let mut all = Vec::from_iter(all.map(|(known, change)| RecordChange {
            record: known.map_or(RecordId::NONE, |known| known.record),
            change,
            previous: known.map_or(ClusterId::UNASSIGNED, |known| known.cluster_id),
            moved_to: None,
        }));
        self.arrivals.iter().for_each(|own| all[own.row].record = own.record);
        for own in &mut all {
            own.moved_to =
                moved.binary_search_by_key(&own.record, |own| own.0).ok().map(|at| moved[at].1);
        }
        all
    }

    /// The source and the id of each of those.
    pub fn names(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        let Batch { table, ids, .. } = &self.batch;
        let seen = table.rows().map(|row| (table.source_of(row), &ids[row]));
        let all = seen.chain(self.missing.iter().map(|own| (own.source, &own.id)));
        all.map(|(source, id)| (&*table.sources[source].name, &**id))
    }

    /// The clusters that had a record which has changed, gone missing or come back.
    pub fn affected_clusters(&self) -> impl Iterator<Item = ClusterId> {
        let seen = self.known.iter().zip(&self.changes).filter_map(|(known, &change)| {
            known.filter(|known| known.was_missing || change == Change::Changed)
        });
        let gone = self.missing.iter().map(|own| own.known).filter(|known| !known.was_missing);
        seen.chain(gone).map(|known| known.cluster_id)
    }
}
