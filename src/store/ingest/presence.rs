//! Finds which of a store's records a batch has and, if the batch is a snapshot, which it lacks.

use foldhash::HashMap;

use crate::base::clock::{self, DAY};
use crate::base::ids::{ClusterId, RecordId};
use crate::io::table::{Batch, Source};
use crate::store::db::tables::{RECORDS, SNAPSHOTS};
use crate::store::db::{Action, Value, row};
use crate::store::given::state::VersionId;
use crate::store::transaction::Transaction;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Known {
    pub record: RecordId,
    pub digest: u64,
    pub version: VersionId,
    pub cluster_id: ClusterId,
    last_seen: i64,
    pub was_missing: bool,
}

pub(crate) struct Absent {
    pub known: Known,
    /// The position of the record's source among the batch's sources.
    pub source: usize,
    pub id: String,
}

#[derive(Default)]
pub(crate) struct Presence {
    /// The stored record for each row of the batch, or `None` if the row is new.
    pub known: Vec<Option<Known>>,
    pub absent: Vec<Absent>,
    is_snapshot: bool,
}

impl Presence {
    pub fn take(batch: &mut Batch, tx: &mut Transaction, is_snapshot: bool) -> Result<Self> {
        const COLUMNS: [&str; 7] =
            ["id", "record", "digest", "last_seen", "missing", "version", "cluster_id"];
        let mut known = vec![None; batch.ids.len()];
        let mut absent = Vec::new();
        let sources = batch.table.sources.iter().enumerate().filter(|_| tx.state.records > 0);
        for (position, source) in sources {
            let name = source.name.as_str();
            let mut taken_at = i64::MIN;
            tx.database.find(&SNAPSHOTS, &["source"], [row![name]], &["taken_at"], |row| {
                taken_at = row[0].integer()
            })?;
            let mut respelt = Vec::new();
            let dressed = &batch.dressed_ids[name];
            let rows: HashMap<&str, usize> =
                source.rows.clone().map(|row| (batch.ids[row].as_str(), row)).collect();
            let note = |row: &[Value]| {
                let id = row[0].text();
                let was_missing = row[4].integer() != 0;
                let last_seen =
                    if was_missing { row[3].integer() } else { row[3].integer().max(taken_at) };
                let stored = Known {
                    record: row[1].id(),
                    digest: row[2].integer() as u64,
                    version: row[5].id(),
                    cluster_id: row[6].id(),
                    last_seen,
                    was_missing,
                };
                // A store that an earlier release wrote may hold an id as `1001.0` or `1001,00`.
                // That is the batch's `1001`.
                let as_whole = || {
                    let plain = dressed.get(id).map(String::as_str);
                    rows.get(plain.or(id.strip_suffix(".0").filter(|id| is_whole_number(id)))?)
                        .filter(|&&row| known[row].is_none())
                };
                match rows.get(id).or_else(as_whole) {
                    Some(&row) => {
                        respelt.extend(
                            (batch.ids[row] != id).then(|| (row, stored.record, id.to_owned())),
                        );
                        known[row] = Some(stored);
                    }
                    None if !is_snapshot => {}
                    None => absent.push(Absent { known: stored, source: position, id: id.into() }),
                }
            };
            if is_snapshot {
                tx.database.find(&RECORDS, &["source"], [row![name]], &COLUMNS, note)?;
            } else {
                let ids = &batch.ids[source.rows.clone()];
                let as_floats = Vec::from_iter(
                    ids.iter().filter(|id| is_whole_number(id)).map(|id| format!("{id}.0")),
                );
                let as_given =
                    dressed.keys().filter(|id| !id.strip_suffix(".0").is_some_and(is_whole_number));
                let keys = ids.iter().chain(&as_floats).chain(as_given).map(|id| row![&**id, name]);
                tx.database.find(&RECORDS, &["id", "source"], keys, &COLUMNS, note)?;
            }
            // If the store has an id in both spellings, the row belongs to the record with the
            // plain one.
            respelt.retain(|(row, record, _)| {
                known[*row].is_some_and(|known| known.record == *record)
            });
            respelt.into_iter().for_each(|(row, _, id)| batch.ids[row] = id);
        }
        absent.sort_unstable_by_key(|absent| absent.known.record);
        Ok(Self { known, absent, is_snapshot })
    }

    fn newly_absent(&self) -> impl Iterator<Item = &Absent> {
        self.absent.iter().filter(|absent| !absent.known.was_missing)
    }

    /// Refuses a batch that is dated before its records were last seen, and a snapshot that lacks
    /// over half of the store.
    pub fn check(&self, tx: &mut Transaction, is_dry_run: bool) -> Result<()> {
        let seen =
            self.known.iter().flatten().chain(self.absent.iter().map(|absent| &absent.known));
        if let Some(latest) =
            seen.map(|known| known.last_seen).max().filter(|latest| latest / DAY > tx.now / DAY)
        {
            let error = Error::call(format!(
                "this run is dated before {}, when records were last seen",
                clock::spelt(latest)
            ));
            return Err(error
                .mend("give a later --as-of, or pass --force to take its values for the latest"));
        }
        let gone = self.newly_absent().count() as i64;
        let count =
            || tx.database.integer("SELECT count(*) FROM onefold_records WHERE missing = 0");
        if let Some(present) =
            (gone > 0 && !is_dry_run).then(count).transpose()?.filter(|&present| 2 * gone > present)
        {
            let error = Error::input(format!(
                "this snapshot would mark {gone} of the store's {present} records missing"
            ));
            return Err(error.mend(
                "check that the export is whole and its ids are as before; if so, pass --force",
            ));
        }
        Ok(())
    }

    pub fn warnings(&self, batch: &Batch) -> Vec<String> {
        let warn = |(position, source): (usize, &Source)| {
            let gone = self.newly_absent().filter(|absent| absent.source == position).count();
            let stayed = self.known[source.rows.clone()].iter().flatten().count();
            (gone > stayed).then(|| {
                format!("most of source `{}` has gone missing: {gone} records", source.name)
            })
        };
        batch.table.sources.iter().enumerate().filter_map(warn).collect()
    }

    pub fn write(&self, batch: &Batch, tx: &mut Transaction) -> Result<()> {
        let now = tx.now;
        let seen =
            self.known.iter().flatten().filter(|known| known.was_missing || !self.is_snapshot);
        let gone =
            self.newly_absent().map(|absent| (absent.known.record, absent.known.last_seen, true));
        let mut all: Vec<_> = seen.map(|known| (known.record, now, false)).chain(gone).collect();
        all.sort_unstable();
        let rows =
            all.into_iter().map(|(record, last_seen, missing)| row![record, last_seen, missing]);
        tx.write_undoably(&RECORDS, Action::Update(&["last_seen", "missing"]), rows)?;
        let whole = || {
            batch
                .table
                .sources
                .iter()
                .filter(|_| self.is_snapshot)
                .map(|source| source.name.as_str())
        };
        tx.write_undoably(&SNAPSHOTS, Action::Delete("source"), whole().map(|name| row![name]))?;
        tx.write_undoably(&SNAPSHOTS, Action::Insert, whole().map(|name| row![name, now]))
    }
}

fn is_whole_number(id: &str) -> bool {
    id.bytes().all(|byte| byte.is_ascii_digit())
}
