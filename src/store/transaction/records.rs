//! Reads records through a transaction: their values as a table, and their names.

use std::collections::BTreeMap;
use std::sync::mpsc;

use foldhash::HashMap;
use polars::prelude::{DataFrame, Series};

use super::Transaction;
use crate::base::ids::RecordId;
use crate::base::packed::Strings;
use crate::io::table::{Decoder, Directory, RecordName, Schema, Table};
use crate::store::db::row;
use crate::store::db::tables::{RECORDS, VERSIONS};
use crate::store::given::state::VersionId;
use crate::{Error, Result};

/// Records that have been decoded from their JSON. A run that matches all records then merges them
/// and may write them out, so it keeps them here to decode them only once.
pub(crate) struct Decoded {
    /// The versions that the frame holds, and the column types that they were read as.
    from: (Vec<VersionId>, Vec<u8>),
    frame: DataFrame,
}

impl Decoded {
    /// Builds the decoded records straight from the columns that their versions were written from.
    pub fn of(
        versions: Vec<VersionId>,
        columns: &[Option<Series>],
        schema: &Schema,
    ) -> Result<Self> {
        let frame = schema.as_decoded(columns, versions.len())?;
        Ok(Self { from: (versions, schema.types_as_bytes()?), frame })
    }
}

/// The JSON of the versions that small reads have fetched. A sync reads many records to score them,
/// again to cluster them and again to merge them, and so asks the database only once.
#[derive(Default)]
pub(crate) struct FetchedVersions {
    positions: HashMap<VersionId, u32>,
    texts: Strings,
}

impl FetchedVersions {
    /// A read of more versions than this is not kept.
    const LARGEST_READ: usize = 50_000;

    fn get(&self, version: VersionId) -> Option<&str> {
        self.positions.get(&version).map(|&position| &self.texts[position])
    }

    fn insert(&mut self, version: VersionId, text: &str) {
        self.positions.insert(version, self.texts.len() as u32);
        self.texts.push(text);
    }
}

impl Transaction<'_> {
    /// Reads versions with all their columns, or takes them from the last such read if it was of
    /// the same versions.
    pub fn whole_table(&mut self, versions: Vec<VersionId>) -> Result<Table> {
        let from = (versions, self.state.schema.types_as_bytes()?);
        let table = match self.decoded.take().filter(|decoded| decoded.from == from) {
            Some(Decoded { frame, .. }) => {
                let mut table = self.table(&[], |_| true)?;
                table.frame = frame;
                table
            }
            None => self.table(&from.0, |_| true)?,
        };
        self.decoded = Some(Decoded { from, frame: table.frame.clone() });
        Ok(table)
    }

    /// Reads a table with a row for each of the `versions`, and the columns that are `wanted`.
    pub fn table(
        &mut self,
        versions: &[VersionId],
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Table> {
        let mut sorted: Vec<(VersionId, u32)> = versions.iter().copied().zip(0..).collect();
        sorted.sort_unstable();
        let mut found = Vec::with_capacity(versions.len());
        let decoder = self.state.schema.decoder(wanted);
        let (sender, parts) = mpsc::channel();
        // Rows are decoded on other threads while the next are read.
        rayon::in_place_scope(|scope| {
            let decode = |start: usize, texts: Strings| {
                let (sender, decoder) = (sender.clone(), &decoder);
                scope.spawn(move |_| _ = sender.send((start, decoder.split(texts.iter()))));
            };
            let mut texts = Strings::default();
            let mut add = |version: VersionId, text: &str| {
                found.push((version, found.len() as u32));
                texts.push(text);
                if texts.len() == Decoder::AT_ONCE {
                    decode(found.len() - texts.len(), std::mem::take(&mut texts));
                }
            };
            let mut absent = Vec::new();
            for &(version, _) in &sorted {
                self.fetched
                    .get(version)
                    .map_or_else(|| absent.push(version), |it| add(version, it));
            }
            let keys = absent.into_iter().map(|version| row![version]);
            self.database.find(&VERSIONS, &["version"], keys, &["version", "data"], |row| {
                add(row[0].id(), row[1].text());
                if versions.len() <= FetchedVersions::LARGEST_READ {
                    self.fetched.insert(row[0].id(), row[1].text());
                }
            })?;
            decode(found.len() - texts.len(), texts);
            Ok::<_, Error>(())
        })?;
        if found.len() != versions.len() {
            return Err(self.damaged());
        }
        found.sort_unstable();
        let mut order = vec![0; versions.len()];
        sorted.iter().zip(found).for_each(|(&(_, row), (_, at))| order[row as usize] = at);
        let parts = BTreeMap::from_iter(parts.try_iter()).into_values().collect::<Result<Vec<_>>>();
        let table = parts.and_then(|parts| decoder.join(&parts, &order));
        let mut table = table.map_err(|error| error.at(&self.store.address))?;
        table.date_order = self.state.asked.input.date_order.or(self.state.date_order);
        self.state.trained.iter().for_each(|trained| table.derive(&trained.config().derived));
        Ok(table)
    }

    /// Returns the source of the record that each of some versions belongs to.
    pub fn sources_of(&mut self, versions: &[VersionId]) -> Result<HashMap<VersionId, String>> {
        let mut records = Vec::<(VersionId, RecordId)>::new();
        let keys = versions.iter().map(|&version| row![version]);
        self.database.find(&VERSIONS, &["version"], keys, &["version", "record"], |row| {
            records.push((row[0].id(), row[1].id()));
        })?;
        let stored = self.known_names(records.iter().map(|&(_, record)| record))?;
        let source_of = |(version, record)| {
            let source =
                stored.get(&record).map(|name| &name.source).or(self.arriving.get(&record));
            Ok((version, source.ok_or_else(|| self.damaged())?.clone()))
        };
        records.into_iter().map(source_of).collect()
    }

    pub fn names(&mut self, records: &[RecordId]) -> Result<Vec<RecordName>> {
        let names = self.known_names(records.iter().copied())?;
        records
            .iter()
            .map(|record| names.get(record).cloned().ok_or_else(|| self.damaged()))
            .collect()
    }

    /// Returns the source and id of each of these records that has not been erased.
    pub fn known_names(
        &mut self,
        records: impl Iterator<Item = RecordId>,
    ) -> Result<HashMap<RecordId, RecordName>> {
        let mut names = HashMap::default();
        let needs_source = self.state.id_columns.len() > 1;
        let keys = records.map(|record| row![record]);
        self.database.find(&RECORDS, &["record"], keys, &["record", "source", "id"], |row| {
            names.insert(
                row[0].id::<RecordId>(),
                RecordName { source: row[1].text().into(), id: row[2].text().into(), needs_source },
            );
        })?;
        Ok(names)
    }

    /// Returns the lasting number of the record that is written as `ID` or `SOURCE:ID`.
    pub fn record(&mut self, name: &str) -> Result<RecordId> {
        let sources = self.records_called(name)?;
        Directory::new(sources, self.state.asked.sync.fold_id_case)
            .find(None, name.trim())
            .map_err(|error| error.at(&self.store.address))
    }

    /// Whether a name fits any record, even if it fits several.
    pub fn has_record(&mut self, name: &str) -> Result<bool> {
        Ok(self.records_called(name)?.iter().any(|(_, found)| !found.is_empty()))
    }

    /// Finds the records that a name may mean. For each source, it returns their numbers by id.
    fn records_called(&mut self, name: &str) -> Result<Vec<(String, HashMap<String, RecordId>)>> {
        let name = name.trim();
        let is_folded = self.state.asked.sync.fold_id_case;
        let mut sources = Vec::new();
        for source in self.state.id_columns.keys() {
            let ids =
                [Some(name), name.strip_prefix(source).and_then(|rest| rest.strip_prefix(':'))];
            let ids: Vec<String> = ids
                .into_iter()
                .flatten()
                .map(|id| if is_folded { id.to_lowercase() } else { id.into() })
                .collect();
            let keys = ids.iter().map(|id| row![&**id, &**source]);
            let mut found = HashMap::default();
            self.database.find(&RECORDS, &["id", "source"], keys, &["id", "record"], |row| {
                found.insert(row[0].text().to_owned(), row[1].id());
            })?;
            sources.push((source.clone(), found));
        }
        Ok(sources)
    }
}
