//! A store, open for one transaction.

use std::sync::Arc;

use foldhash::HashMap;

use super::Store;
use super::db::tables::{self, META, PAGES, RECORDS, VERSIONS};
use super::db::{Access, Action, Database, row, views};
use super::given::state::{State, Trained};
use crate::field::Frequencies;
use crate::packed::Strings;
use crate::pipeline::Listener;
use crate::table::{Directory, RecordName, Table};
use crate::{Error, Result};

/// It covers the tables, the state, the pages, and how values are cleaned and hashed for them.
const FORMAT_VERSION: &str = "1";

/// A run of pages. Its number is saved.
#[derive(Clone, Copy)]
pub(super) enum PageKind {
    Types = 0,
    Frequencies = 1,
    Placements = 2,
    Summaries = 3,
    Edges = 4,
    Keys = 5,
    Vocabulary = 6,
    Graph = 7,
}

impl PageKind {
    pub fn page(self, number: u32) -> i64 {
        (self as i64) << 32 | i64::from(number)
    }

    fn condition(self) -> String {
        format!("page BETWEEN {} AND {}", self.page(0), self.page(u32::MAX))
    }
}

pub(super) struct Transaction<'a> {
    pub store: &'a Store,
    pub database: Box<dyn Database>,
    pub state: State,
    /// The time of the run.
    pub now: i64,
    pub frequencies: Option<Arc<Frequencies>>,
    pub listener: Option<&'a Listener>,
    /// How many texts this run has had to embed.
    pub embedded: usize,
    /// The state and the types as they are in the database.
    saved: (String, Vec<u8>),
}

impl<'a> Transaction<'a> {
    /// None if nothing has been synced to the store, and it is not to be created.
    pub fn find(store: &'a Store, access: Access) -> Result<Option<Self>> {
        if access != Access::Create && store.address.is_missing_file() {
            return Ok(None);
        }
        let (database, now) = (store.address.begin(access, store.wait)?, crate::clock::now());
        let mut tx = Self {
            store,
            database,
            state: State::default(),
            now,
            frequencies: None,
            listener: None,
            embedded: 0,
            saved: Default::default(),
        };
        if tx.database.has_store()? {
            tx.read_state()?;
        } else if access == Access::Create {
            tx.database.execute(&tables::definitions(tx.database.dialect()))?;
            tx.database.write(
                &META,
                Action::Insert,
                [row!["format_version", FORMAT_VERSION], row!["state", ""]],
            )?;
        } else {
            return Ok(None);
        }
        Ok(Some(tx))
    }

    pub fn open(store: &'a Store, access: Access) -> Result<Self> {
        let error = || Error::call("there is no store here").at(&store.address);
        Self::find(store, access)?
            .ok_or_else(|| error().mend("make one with `onefold sync INPUT --store STORE`"))
    }

    fn read_state(&mut self) -> Result<()> {
        let meta = self.database.collect("SELECT key, value FROM onefold_meta", |row| {
            (row[0].text().into(), row[1].text().into())
        })?;
        let mut meta: HashMap<String, String> = meta.into_iter().collect();
        if let Some(version) = meta.get("format_version").filter(|&version| version != FORMAT_VERSION) {
            let error =
                Error::input(format!("the store's format_version {version} is unknown to this release"));
            return Err(error.at(&self.store.address).mend("upgrade onefold"));
        }
        self.saved = (meta.remove("state").unwrap_or_default(), self.read_whole(PageKind::Types)?);
        let state = serde_json::from_str(&self.saved.0).ok().and_then(|mut state: State| {
            state.schema.set_types(&self.saved.1)?;
            state.trained.as_ref()?.scores.model.check().ok().map(|()| state)
        });
        let error = || Error::database("the store's state is damaged").at(&self.store.address);
        self.state = state.ok_or_else(|| error().mend("restore it from a backup"))?;
        Ok(())
    }

    /// Writes the state, if it has changed, and commits.
    pub fn commit(&mut self) -> Result<()> {
        let state = serde_json::to_string(&self.state).map_err(Error::internal)?;
        let types = self.state.schema.types_as_bytes()?;
        if self.saved.0.is_empty() {
            self.database.execute(&tables::indexes(self.database.dialect()))?;
        }
        if state != self.saved.0 {
            self.database.write(&META, Action::Update(&["value"]), [row!["state", &*state]])?;
        }
        if types != self.saved.1 {
            self.write_whole(PageKind::Types, &types)?;
            self.database.execute(&views::definitions(
                self.database.dialect(),
                &self.state.schema,
                self.saved.0.is_empty(),
            ))?;
        }
        self.database.commit()
    }

    pub fn trained(&self) -> Result<&Trained> {
        self.state.trained.as_ref().ok_or_else(|| Error::internal("the store has no model"))
    }

    /// The error for an index that does not fit the records, from which it can be made again.
    pub fn damaged(&self) -> Error {
        let error = Error::database("the store's index is damaged").at(&self.store.address);
        error.mend("make it anew with `onefold sync --retrain`")
    }

    pub fn frequencies(&mut self) -> Result<Arc<Frequencies>> {
        if self.frequencies.is_none() {
            self.frequencies = Frequencies::from_bytes(&self.read_whole(PageKind::Frequencies)?);
        }
        self.frequencies.clone().ok_or_else(|| self.damaged())
    }

    pub fn read_pages(&mut self, kind: PageKind, mut each: impl FnMut(&[u8])) -> Result<()> {
        let sql = format!("SELECT bytes FROM onefold_pages WHERE {} ORDER BY page", kind.condition());
        self.database.collect(&sql, |row| each(row[0].bytes())).map(drop)
    }

    pub fn add_pages(
        &mut self,
        kind: PageKind,
        pages: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<()> {
        let last = self
            .database
            .integer(&format!("SELECT max(page) FROM onefold_pages WHERE {}", kind.condition()))?;
        let numbered = pages.into_iter().zip(kind.page(0).max(last + i64::from(last > 0))..);
        numbered.into_iter().try_for_each(|(page, number)| {
            self.database.write(&PAGES, Action::Insert, [row![number, page.as_ref()]])
        })
    }

    pub fn bytes_of_pages(&mut self, kind: PageKind) -> Result<usize> {
        let sql = format!("SELECT sum(length(bytes)) FROM onefold_pages WHERE {}", kind.condition());
        self.database.integer(&sql).map(|bytes| bytes as usize)
    }

    pub fn clear(&mut self, kind: PageKind) -> Result<()> {
        self.database.execute(&format!("DELETE FROM onefold_pages WHERE {}", kind.condition()))
    }

    pub fn read_whole(&mut self, kind: PageKind) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_pages(kind, |page| bytes.extend_from_slice(page)).map(|()| bytes)
    }

    pub fn write_whole(&mut self, kind: PageKind, bytes: &[u8]) -> Result<()> {
        self.clear(kind)?;
        self.add_pages(kind, bytes.chunks(1 << 20))
    }

    /// A row for each of some versions, in the columns that are `wanted`.
    pub fn table(&mut self, versions: &[u32], wanted: impl Fn(&str) -> bool) -> Result<Table> {
        let mut sorted: Vec<(u32, u32)> = versions.iter().copied().zip(0..).collect();
        sorted.sort_unstable();
        let (mut found, mut texts) = (Vec::with_capacity(versions.len()), Strings::default());
        let keys = sorted.iter().map(|&(version, _)| row![version]);
        self.database.find(&VERSIONS, &["version"], keys, &["version", "data"], |row| {
            found.push((row[0].number(), texts.len() as u32));
            texts.push(row[1].text());
        })?;
        if found.len() != versions.len() {
            return Err(self.damaged());
        }
        found.sort_unstable();
        let mut rows = vec![""; versions.len()];
        sorted.iter().zip(found).for_each(|(&(_, row), (_, at))| rows[row as usize] = &texts[at]);
        let mut table =
            self.state.schema.decode(&rows, wanted).map_err(|error| error.at(&self.store.address))?;
        table.date_order = self.state.asked.input.date_order.or(self.state.date_order);
        Ok(table)
    }

    pub fn names(&mut self, records: &[u32]) -> Result<Vec<RecordName>> {
        let (mut names, needs_source) = (HashMap::default(), self.state.id_columns.len() > 1);
        let keys = records.iter().map(|&record| row![record]);
        self.database.find(&RECORDS, &["record"], keys, &["record", "source", "id"], |row| {
            names.insert(
                row[0].number(),
                RecordName { source: row[1].text().into(), id: row[2].text().into(), needs_source },
            );
        })?;
        records.iter().map(|record| names.get(record).cloned().ok_or_else(|| self.damaged())).collect()
    }

    /// The number of the record that is written as `ID` or `SOURCE:ID`.
    pub fn record(&mut self, name: &str) -> Result<u32> {
        let (name, is_folded) = (name.trim(), self.state.asked.sync.fold_id_case);
        let mut sources = Vec::new();
        for source in self.state.id_columns.keys() {
            let ids = [Some(name), name.strip_prefix(source).and_then(|rest| rest.strip_prefix(':'))];
            let ids: Vec<String> = ids
                .into_iter()
                .flatten()
                .map(|id| if is_folded { id.to_lowercase() } else { id.into() })
                .collect();
            let (keys, mut found) = (ids.iter().map(|id| row![&**id, &**source]), HashMap::default());
            self.database.find(&RECORDS, &["id", "source"], keys, &["id", "record"], |row| {
                found.insert(row[0].text().to_owned(), row[1].number());
            })?;
            sources.push((source.clone(), found));
        }
        Directory::new(sources, is_folded).find(None, name).map_err(|error| error.at(&self.store.address))
    }
}
