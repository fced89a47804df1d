//! The public [`Register`], and how it answers queries that are given one at a time or in small
//! batches, as a server receives them.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};

use super::candidates::{Finder, MOST_CANDIDATES};
use super::evidence::Weighed;
use super::index::{Details, Index};
use super::queries::Queries;
use super::rank::{self, Ranked, Weights};
use super::{Answer, Candidate, MatchModel, Status};
use crate::base::ids::RecordId;
use crate::config::{Config, same_column};
use crate::io::table::write::as_json;
use crate::score::matcher::Waterfall;
use crate::{Error, Input, Job, Result};

/// How many queries of a file a thread compares in one batch.
pub(super) const CHUNK: usize = 512;
/// How many queries of a request a thread answers in one batch. A request is short, and waited for.
const QUERIES_PER_TASK: usize = 32;
/// How many candidates a query gets, unless more or fewer are asked for.
pub(crate) const USUAL_TOP: usize = 5;
/// An entry may have many records whose names begin alike. To suggest entries, at most this many
/// records are read for each suggestion that is wanted.
const RECORDS_PER_SUGGESTION: usize = 64;

/// A list of organisations, indexed to say which of them a query is. Clones share the index, and
/// any number of threads may use it at once.
///
/// ```
/// use onefold::polars::df;
/// use onefold::{Input, Register, Status};
///
/// let suppliers = df!("id" => [7, 8], "name" => ["Alderney Valves Ltd", "Brook Dental Care"])?;
/// let register = Register::new(Input::frame(suppliers))?;
///
/// let answer = register.match_one(&"ALDERNEY VALVES LIMITED, INV 20417")?;
/// assert_eq!(answer.match_id.as_deref(), Some("7"));
///
/// let payees = df!("payee" => ["BROOK DENTAL CARE", "Orr Tapley & Sons"])?;
/// let matches = register.match_all(Input::frame(payees)).run()?;
/// assert_eq!([matches.summary().matched, matches.summary().unmatched], [1, 1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Register {
    pub(super) index: Arc<Index>,
    pub(super) model: Arc<MatchModel>,
    /// Whether the model was learned from queries. If so, further queries do not change it.
    pub(super) is_learned: bool,
    /// The config as the user gave it, before anything was inferred.
    pub(super) stated: Arc<Config>,
    /// How long the stages of indexing took.
    pub(super) seconds: IndexMap<String, f64>,
}

const _: () = {
    const fn is_shared_between_threads<T: Send + Sync + 'static>() {}
    is_shared_between_threads::<Register>();
};

impl Register {
    /// Reads and indexes an input, and infers its config. To set options, use [`Job::index`].
    pub fn new(input: Input) -> Result<Self> {
        Job::dedupe([input]).index().run()
    }

    pub(super) fn of(
        index: Index,
        model: Option<MatchModel>,
        stated: Config,
        seconds: IndexMap<String, f64>,
    ) -> Self {
        let is_learned = model.is_some();
        let model = model.unwrap_or_else(|| MatchModel::assumed(index.config.clone()));
        Self {
            index: Arc::new(index),
            model: Arc::new(model),
            is_learned,
            stated: Arc::new(stated),
            seconds,
        }
    }

    /// Returns how many entries the register has.
    pub fn entries(&self) -> usize {
        self.index.entries.len()
    }

    /// Returns the model by which the register answers queries.
    pub fn model(&self) -> &MatchModel {
        &self.model
    }

    /// Matches one query, which is a text, or a map or struct with any of the register's columns.
    /// The key `name` may be used for the register's column of names, whatever that is called.
    pub fn match_one(&self, record: &impl Serialize) -> Result<Answer> {
        Ok(self.match_each(std::slice::from_ref(record), USUAL_TOP)?.remove(0))
    }

    /// Matches several queries as [`Self::match_one`] does, and lists up to `top` candidates for
    /// each. Nothing is learned from these queries.
    pub fn match_each(&self, records: &[impl Serialize], top: usize) -> Result<Vec<Answer>> {
        check_top(top)?;
        let index = &*self.index;
        let records = records.iter().zip(1..).map(|(record, number)| {
            let record =
                self.as_object(record).map_err(|error| error.at(format!("record {number}")))?;
            serde_json::value::to_raw_value(&record).map_err(Error::input)
        });
        let records = records.collect::<Result<Vec<_>>>()?;
        let mut options = self.stated.input.clone();
        options.rename.insert_before(0, String::new(), self.model.columns.clone());
        let table = index.entries.records.of_records(&records, &options, &index.columns())?;
        let queries = Queries::new(&table, &IndexMap::new(), index)?;

        let weights = Weights::of(&self.model, &queries);
        let answer_chunk = |rows: &[RecordId]| {
            let mut finder = Finder::new(index, &self.model, &queries);
            let by_query = finder.find(rows, &[]);
            Vec::from_iter(
                rows.iter()
                    .zip(&by_query)
                    .map(|(&row, candidates)| self.answer(row, candidates, top, &finder, &weights)),
            )
        };
        let answers: Vec<Result<Answer>> = match &table.order[..] {
            // A single bare name is answered on this thread, because waking another would take
            // longer than the query does.
            [only] if queries.details.is_none() => answer_chunk(&[*only]),
            rows => index.pool.install(|| {
                rows.par_chunks(QUERIES_PER_TASK).flat_map_iter(answer_chunk).collect()
            }),
        };
        answers.into_iter().collect()
    }

    /// Returns the columns and values of the entry with this id, or `None` if there is no such
    /// entry.
    pub fn entry(&self, id: &str) -> Result<Option<Map<String, Value>>> {
        let entries = &self.index.entries;
        let Some(entry) = entries.find(id) else { return Ok(None) };
        let member = |column: polars::prelude::Column| {
            let json = as_json(column.as_materialized_series())?;
            let value =
                serde_json::from_str(json.get(0).unwrap_or("null")).map_err(Error::internal)?;
            Ok((column.name().to_string(), value))
        };
        entries.columns(&[Some(entry)])?.into_iter().map(member).collect::<Result<_>>().map(Some)
    }

    /// Builds the parts of the index that are otherwise built on first use, so that a server's
    /// first query is not slow.
    pub(crate) fn complete_index(&self) -> Result<()> {
        self.index.entries.find("");
        Details::compared(&self.index.config)
            .take(1)
            .try_for_each(|_| self.index.details().map(drop))
    }

    /// Returns warnings about how the register was read and how its columns were understood.
    pub fn warnings(&self) -> Vec<String> {
        let records = &self.index.entries.records;
        let renamed = records
            .renamed
            .iter()
            .map(ToString::to_string)
            .chain(self.header_warning(&self.index.name_columns[0]));
        records
            .notes
            .warnings
            .iter()
            .chain(&self.index.config.inferred.warnings)
            .cloned()
            .chain(renamed)
            .collect()
    }

    /// Returns a warning if a column's header looks like an organisation's name. That happens when
    /// a list has no header line, and its first name is then lost.
    pub(super) fn header_warning(&self, header: &str) -> Option<String> {
        let query = self.index.query(header)?;
        let is_listed = self
            .index
            .names
            .within(&query)
            .any(|(words, _)| words.len() == query.words.len() && words.len() > 1);
        let is_name = is_listed || !query.forms.is_empty() && query.words.len() > 1;
        is_name.then(|| format!("the header `{header}` looks like a name; if the file has no header, add a first line"))
    }

    /// Returns a warning if an input option names a source other than the register. It is for a
    /// server, which has no file of queries that the option could refer to.
    pub(crate) fn unknown_source(&self) -> Option<String> {
        self.stated.input.check_sources(&[self.source()]).err().map(|error| error.problem().into())
    }

    /// Returns the id of each entry.
    pub(crate) fn ids(&self) -> impl Iterator<Item = &str> {
        self.index.entries.id_texts.filled()
    }

    /// Returns the register's name, such as the stem of its file.
    pub(crate) fn source(&self) -> &str {
        &self.index.entries.source
    }

    /// Returns the names of the register's columns, starting with the column that holds the
    /// entries' names.
    pub(crate) fn columns(&self) -> Vec<String> {
        let subject = &self.index.subject();
        let columns =
            self.index.entries.answers().columns().iter().map(|column| column.name().to_string());
        [subject.clone()].into_iter().chain(columns.filter(|column| column != subject)).collect()
    }

    /// Suggests up to `most` entries that have a name beginning with `text`, and returns the id and
    /// name of each. An entry whose id is `text` comes first.
    pub(crate) fn beginning_with(&self, text: &str, most: usize) -> Vec<[&str; 2]> {
        let index = &*self.index;
        let names = &index.name_field().values;
        let start = index.query(text).map(|query| query.text).unwrap_or_default();
        let found = (names.position_of(&start)..names.len() as u32).map(crate::base::ids::ValueId);
        let found = found.take_while(|&name| !start.is_empty() && names[name].starts_with(&start));
        let held = found
            .flat_map(|name| &index.names.holders[name])
            .map(|&profile| index.entry_of[profile]);
        let entries: indexmap::IndexSet<_> = index
            .entries
            .find(text)
            .into_iter()
            .chain(held)
            .take(RECORDS_PER_SUGGESTION * most)
            .collect();
        entries
            .into_iter()
            .take(most)
            .map(|entry| [index.entries.id(entry), index.caption(entry)])
            .collect()
    }

    /// Converts a query to a JSON object whose keys are the register's column names. If a key is
    /// renamed to one that the query already has, the renamed value replaces the other.
    fn as_object(&self, record: &impl Serialize) -> Result<Map<String, Value>> {
        let subject = &self.index.subject();
        let mut members = match serde_json::to_value(record).map_err(Error::input)? {
            Value::Object(members) => members,
            name @ (Value::String(_) | Value::Null) => Map::from_iter([(subject.clone(), name)]),
            _ => {
                let mend = format!("write it as {{\"{subject}\": \"...\"}}");
                return Err(Error::input("a query is a text or an object").mend(mend));
            }
        };
        let key_of = |members: &Map<_, _>, column: &str| {
            members.keys().find(|key| same_column(key, column)).cloned()
        };
        let rename = |members: &mut Map<_, _>, old: &str, new: &String| {
            if let Some(value) = key_of(members, old).and_then(|key| members.shift_remove(&key)) {
                members.retain(|key, _| !same_column(key, new));
                members.insert(new.clone(), value);
            }
        };
        for (old, new) in self.stated.input.rename.values().flatten().chain(&self.model.columns) {
            rename(&mut members, old, new);
        }
        if key_of(&members, subject).is_none() {
            rename(&mut members, "name", subject);
        }
        // A null name becomes an empty text, so that the column counts as present. Otherwise
        // another key could be taken for a misspelling of that column.
        for (_, name) in
            members.iter_mut().filter(|(key, name)| same_column(key, subject) && name.is_null())
        {
            *name = "".into();
        }
        Ok(members)
    }

    fn answer(
        &self,
        row: RecordId,
        found: &[Weighed],
        top: usize,
        finder: &Finder,
        weights: &Weights,
    ) -> Result<Answer> {
        let ranked = weights.rank(found.iter());
        let status = rank::status(
            &Vec::from_iter(ranked.iter().map(|(ranked, _)| *ranked)),
            &self.index.config.matching,
        );
        let entries = &self.index.entries;
        let candidate = |&(ranked, weighed): &(Ranked, &Weighed)| {
            Ok(Candidate {
                id: entries.id(ranked.entry).into(),
                name: self.index.caption(ranked.entry).into(),
                source_ids: entries.source_ids(ranked.entry)?,
                match_weight: ranked.weight,
                match_probability: ranked.probability(),
                steps: self.waterfall(row, (ranked, weighed), finder, weights).steps,
            })
        };
        let candidates: Vec<Candidate> =
            ranked.iter().take(top).map(candidate).collect::<Result<_>>()?;
        Ok(Answer {
            status,
            match_id: candidates
                .first()
                .filter(|_| status == Status::Match)
                .map(|best| best.id.clone()),
            match_probability: candidates.first().map_or(0.0, |best| best.match_probability),
            candidates,
        })
    }

    pub(super) fn waterfall(
        &self,
        row: RecordId,
        candidate: (Ranked, &Weighed),
        finder: &Finder,
        weights: &Weights,
    ) -> Waterfall {
        let (name, level, found) = match finder.ruling(row, candidate.1.entry) {
            Some(ruling) => ("rule", "the two", Some(ruling.finding())),
            None => match finder.describe(row, candidate.1) {
                None => (&*self.index.name_columns[0], "nothing to compare", None),
                found => (&*self.index.name_columns[0], "query has", found),
            },
        };
        weights.explain(candidate, [name, level], found)
    }
}

pub(super) fn check_top(top: usize) -> Result<()> {
    match top {
        1..=MOST_CANDIDATES => Ok(()),
        _ => Err(Error::call(format!("cannot give {top} candidates for each query"))
            .mend(format!("ask for 1 to {MOST_CANDIDATES}"))),
    }
}

impl fmt::Debug for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Register").field("entries", &self.entries()).finish_non_exhaustive()
    }
}
