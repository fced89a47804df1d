//! Every record of a store, for the work that needs them all.

use super::index::{NO_PROFILE, Seat};
use super::ledger::Ledger;
use super::tracking::Tracked;
use crate::Result;
use crate::packed::Strings;
use crate::table::{Directory, Source, Table};

/// Its rows are by source, then in the order in which the records came.
pub(super) struct Roll {
    entries: Vec<Entry>,
    ids: Strings,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    source: usize,
    record: u32,
    version: u32,
    cluster_id: u32,
    id: u32,
}

impl Roll {
    /// `pending` has the records that are not in the database yet.
    pub fn read(ledger: &mut Ledger, pending: Option<&Tracked>) -> Result<Self> {
        let (mut ids, sources) = (Strings::default(), &ledger.state.id_columns);
        let mut entry = |source: &str, id: &str, [record, version, cluster_id]: [u32; 3]| {
            ids.push(id);
            let source = sources.get_index_of(source).filter(|_| record < ledger.state.next_record)?;
            Some(Entry { source, record, version, cluster_id, id: ids.len() as u32 - 1 })
        };
        let sql = "SELECT source, id, record, version, cluster_id FROM onefold_records";
        let mut entries = ledger
            .database
            .collect(sql, |row| entry(row[0].text(), row[1].text(), [2, 3, 4].map(|at| row[at].number())))?;
        let new = pending.into_iter().flat_map(Tracked::new_records);
        entries.extend(new.map(|(own, source, id)| entry(source, id, [own.record, own.version, 0])));
        let mut entries: Vec<Entry> =
            entries.into_iter().collect::<Option<_>>().ok_or_else(|| ledger.damaged())?;
        entries.sort_unstable();
        Ok(Self { entries, ids })
    }

    /// For each row.
    pub fn records(&self) -> Vec<u32> {
        self.entries.iter().map(|entry| entry.record).collect()
    }

    /// By record, without profiles.
    pub fn seats(&self, ledger: &Ledger) -> Vec<Seat> {
        let mut seats = vec![Seat::EMPTY; ledger.state.next_record as usize];
        for &Entry { record, version, cluster_id, .. } in &self.entries {
            seats[record as usize] = Seat { version, profile: NO_PROFILE, cluster_id };
        }
        seats
    }

    fn sources(&self, ledger: &Ledger) -> impl Iterator<Item = Source> {
        let start = |source: usize| self.entries.partition_point(|entry| entry.source < source);
        ledger
            .state
            .id_columns
            .keys()
            .enumerate()
            .map(move |(at, name)| Source { name: name.clone(), rows: start(at)..start(at + 1) })
    }

    /// It gives records in place of rows.
    pub fn directory(&self, ledger: &Ledger) -> Directory {
        let by_id = |Source { name, rows }| {
            (
                name,
                self.entries[rows]
                    .iter()
                    .map(|entry| (self.ids[entry.id].to_owned(), entry.record))
                    .collect(),
            )
        };
        Directory::new(self.sources(ledger).map(by_id).collect(), ledger.state.asked.sync.fold_id_case)
    }

    pub fn table(&self, ledger: &mut Ledger) -> Result<Table> {
        let versions: Vec<u32> = self.entries.iter().map(|entry| entry.version).collect();
        let mut table = ledger.table(&versions, |_| true)?;
        let ids = self.entries.iter().map(|entry| Some(&self.ids[entry.id])).collect();
        ledger.state.schema.name(&mut table, self.sources(ledger).collect(), ids);
        table.id_columns = ledger.state.id_columns.values().flatten().cloned().collect();
        table.has_folded_ids = ledger.state.asked.sync.fold_id_case;
        Ok(table)
    }
}
