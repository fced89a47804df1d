//! What has become of each record since the last batch.

use foldhash::HashMap;
use polars::prelude::*;

use super::database::tables::{RECORDS, VERSIONS};
use super::database::{Action, row};
use super::ledger::Ledger;
use crate::clock::{self, DAY};
use crate::config::Config;
use crate::table::{Batch, Texts};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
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
pub(super) struct Arrival {
    pub record: u32,
    pub version: u32,
    /// In the batch.
    pub row: u32,
}

/// A new record has no row in the database until it has its cluster.
#[derive(Default)]
pub(super) struct Tracked {
    pub batch: Batch,
    /// For each row of the batch.
    changes: Vec<Change>,
    /// The source's position in the batch, and the id.
    missing: Vec<(usize, String)>,
    pub arrivals: Vec<Arrival>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy)]
struct Known {
    record: u32,
    digest: u64,
    last_seen: i64,
}

impl Tracked {
    /// Notes when each record was seen, and stores the values of those that are new or changed.
    pub fn of(batch: Batch, ledger: &mut Ledger, config: &Config, force: bool) -> Result<Self> {
        let mut tracked = Self { batch, ..Self::default() };
        let (known, now) = (tracked.look_up(ledger)?, ledger.now);
        if let Some(latest) = known
            .iter()
            .flatten()
            .map(|known| known.last_seen)
            .max()
            .filter(|seen| !force && seen / DAY > now / DAY)
        {
            let error = Error::call(format!(
                "this run is dated before {}, when some of its records were last seen",
                clock::spelt(latest)
            ));
            return Err(error
                .at(&ledger.store.address)
                .mend("give a later --as-of, or pass --force to take its values for the latest"));
        }
        let Self { batch: Batch { table, digests, .. }, changes, arrivals, .. } = &mut tracked;
        let change = |(known, digest): (&Option<Known>, &u64)| match known {
            None => Change::New,
            Some(known) if known.digest == *digest => Change::Unchanged,
            Some(_) => Change::Changed,
        };
        *changes = known.iter().zip(digests.iter()).map(change).collect();
        // Ties go to the lower record, so records are numbered in the order that is to break them.
        let state = &mut ledger.state;
        let mut rows = table.order.clone();
        rows.retain(|&row| changes[row as usize] != Change::Unchanged);
        if config.merge.follows_input_order() {
            rows.sort_unstable();
        }
        for &row in &rows {
            let record = known[row as usize].map_or(state.next_record, |known| known.record);
            arrivals.push(Arrival { record, version: state.next_version, row });
            state.next_record += u32::from(record == state.next_record);
            state.next_version += 1;
        }

        let data = state.schema.encode(table, &rows)?;
        let versions =
            arrivals.iter().zip(data.iter()).map(|(own, data)| row![own.version, own.record, now, data]);
        ledger.database.write(&VERSIONS, Action::Insert, versions)?;
        let changed = arrivals.iter().filter(|own| changes[own.row as usize] == Change::Changed);
        let changed = changed.map(|own| row![own.record, own.version, digests[own.row as usize] as i64, now]);
        ledger.database.write(&RECORDS, Action::Update(&["version", "digest", "last_changed"]), changed)?;
        let mut seen: Vec<u32> = known.iter().flatten().map(|known| known.record).collect();
        seen.sort_unstable();
        let seen = seen.into_iter().map(|record| row![record, now, false]);
        ledger.database.write(&RECORDS, Action::Update(&["last_seen", "missing"]), seen)?;
        Ok(tracked)
    }

    fn look_up(&self, ledger: &mut Ledger) -> Result<Vec<Option<Known>>> {
        let mut known = vec![None; self.batch.ids.len()];
        for source in self.batch.table.sources.iter().filter(|_| ledger.state.records > 0) {
            let rows = self.rows_by_id(source.rows.clone());
            let keys = self.batch.ids[source.rows.clone()].iter().map(|id| row![&**id, &*source.name]);
            ledger.database.find(
                &RECORDS,
                &["id", "source"],
                keys,
                &["id", "record", "digest", "last_seen"],
                |row| {
                    let own = Known {
                        record: row[1].number(),
                        digest: row[2].integer() as u64,
                        last_seen: row[3].integer(),
                    };
                    rows.get(row[0].text()).into_iter().for_each(|&row| known[row] = Some(own));
                },
            )?;
        }
        Ok(known)
    }

    fn rows_by_id(&self, rows: std::ops::Range<usize>) -> HashMap<&str, usize> {
        rows.map(|row| (self.batch.ids[row].as_str(), row)).collect()
    }

    /// Marks the records that the batch's sources no longer have.
    pub fn find_missing(&mut self, ledger: &mut Ledger, force: bool) -> Result<()> {
        let present =
            ledger.database.integer("SELECT count(*) FROM onefold_records WHERE missing = 0")? as usize;
        let (mut gone, mut missing, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for (position, source) in self.batch.table.sources.iter().enumerate() {
            let (rows, before, mut stayed) = (self.rows_by_id(source.rows.clone()), gone.len(), 0);
            ledger.database.find(
                &RECORDS,
                &["source"],
                [row![&*source.name]],
                &["id", "record", "missing"],
                |row| {
                    if rows.contains_key(row[0].text()) {
                        return stayed += 1;
                    }
                    missing.push((row[1].number(), position, row[0].text().to_owned()));
                    gone.extend((row[2].integer() == 0).then_some(row[1].number()));
                },
            )?;
            if gone.len() - before > stayed {
                warnings.push(format!(
                    "most of source `{}` has gone missing: {} records",
                    source.name,
                    gone.len() - before
                ));
            }
        }
        if 2 * gone.len() > present && !force {
            let error = Error::input(format!(
                "this snapshot would mark {} of the store's {present} records missing",
                gone.len()
            ));
            return Err(error
                .at(&ledger.store.address)
                .mend("check that the export is whole and its ids are as before; if so, pass --force"));
        }
        missing.sort_unstable();
        self.missing = missing.into_iter().map(|(_, source, id)| (source, id)).collect();
        self.warnings.extend(warnings);
        ledger.database.write(
            &RECORDS,
            Action::Update(&["missing"]),
            gone.into_iter().map(|record| row![record, true]),
        )
    }

    /// Each new record, with its source and id.
    pub fn new_records(&self) -> impl Iterator<Item = (Arrival, &str, &str)> {
        let Batch { table, ids, .. } = &self.batch;
        let new = self.arrivals.iter().filter(|own| self.changes[own.row as usize] == Change::New);
        new.map(|&own| {
            (own, table.sources[table.source_of(own.row)].name.as_str(), ids[own.row as usize].as_str())
        })
    }

    pub fn count(&self, change: Change) -> usize {
        if change == Change::Missing {
            self.missing.len()
        } else {
            self.changes.iter().filter(|&&own| own == change).count()
        }
    }

    /// `source`, `id` and `change` for the batch's records, then for the missing ones.
    pub fn frame(&self, ledger: &Ledger) -> Result<DataFrame> {
        let Batch { table, ids, .. } = &self.batch;
        let seen = (0..table.len()).map(|row| (table.source_of(row as u32), &ids[row], self.changes[row]));
        let all = seen.chain(self.missing.iter().map(|(source, id)| (*source, id, Change::Missing)));
        let sources: Texts = all.clone().map(|(source, ..)| Some(&table.sources[source].name)).collect();
        let ids = ledger.state.schema.typed_ids(all.clone().map(|(_, id, _)| Some(id)).collect());
        let changes: Texts = all.map(|(.., change)| Some(change.name())).collect();
        let columns = [
            sources.into_series("source".into()),
            ids.with_name("id".into()),
            changes.into_series("change".into()),
        ];
        Ok(DataFrame::new(table.len() + self.missing.len(), columns.map(Column::from).into())?)
    }
}
