//! Takes records one by one, and gives each one's answer from a register that is already indexed.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};

use super::candidates::{Finder, MOST_CANDIDATES, Weighed};
use super::index::{Details, Index};
use super::queries::Queries;
use super::rank::{self, Ranked, Weights};
use super::{Answer, Candidate, MatchModel, Status};
use crate::base::ids::RecordId;
use crate::config::{Config, same_column};
use crate::io::table::write::as_json;
use crate::score::matcher::Waterfall;
use crate::{Error, Input, Job, Result, Store};

/// Queries are compared so many at a time.
pub(super) const CHUNK: usize = 128;
/// How many candidates a query gets, unless more or fewer are asked for.
pub(crate) const USUAL_TOP: usize = 5;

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
    /// Whether the model has seen queries, and so learns from no more.
    pub(super) is_learned: bool,
    /// As the user gave it, before anything was inferred.
    pub(super) stated: Arc<Config>,
    /// How long the stages of indexing took.
    pub(super) seconds: IndexMap<String, f64>,
}

const _: () = {
    const fn is_shared_between_threads<T: Send + Sync + 'static>() {}
    is_shared_between_threads::<Register>();
};

impl Register {
    /// Reads and indexes an input, with no config. [`Job::index`] takes options.
    pub fn new(input: Input) -> Result<Self> {
        Job::dedupe([input]).index().run()
    }

    /// The same for a store's entities, as they are now.
    pub fn of_store(store: Store) -> Result<Self> {
        Job::dedupe([]).index().store(store).run()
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

    /// How many entries it has.
    pub fn entries(&self) -> usize {
        self.index.entries.len()
    }

    /// The model that answers are given by.
    pub fn model(&self) -> &MatchModel {
        &self.model
    }

    /// Matches a text, or a map or struct with any of the register's columns. `name` stands for its
    /// column of names.
    pub fn match_one(&self, record: &impl Serialize) -> Result<Answer> {
        Ok(self.match_each(std::slice::from_ref(record), USUAL_TOP)?.remove(0))
    }

    /// The same for several, each with up to `top` candidates. Nothing is learned from them.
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
            let all = finder.find(rows, &[]);
            Vec::from_iter(
                rows.iter()
                    .zip(&all)
                    .map(|(&row, own)| self.answer(row, own, top, &finder, &weights)),
            )
        };
        let answers: Vec<Result<Answer>> = match &table.order[..] {
            // Waking another thread would take longer than the query.
            [only] if queries.details.is_none() => answer_chunk(&[*only]),
            rows => index
                .pool
                .install(|| rows.par_chunks(CHUNK / 4).flat_map_iter(answer_chunk).collect()),
        };
        answers.into_iter().collect()
    }

    /// An entry's columns and their values, if there is one of that id.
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

    /// Builds now what would otherwise wait for the first query that needs it.
    pub(crate) fn complete_index(&self) -> Result<()> {
        self.index.entries.find("");
        Details::compared(&self.index.config)
            .take(1)
            .try_for_each(|_| self.index.details().map(drop))
    }

    /// What a person should know of how it was read and understood.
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

    /// A list without a header loses its first name to one.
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

    /// For a caller with no file of queries: the first source that an option names in vain.
    pub(crate) fn unknown_source(&self) -> Option<String> {
        self.stated.input.check_sources(&[self.source()]).err().map(|error| error.problem().into())
    }

    /// The id of each entry.
    pub(crate) fn ids(&self) -> impl Iterator<Item = &str> {
        self.index.entries.id_texts.filled()
    }

    /// What the register is called.
    pub(crate) fn source(&self) -> &str {
        &self.index.entries.source
    }

    /// All its columns, the column of names first.
    pub(crate) fn columns(&self) -> Vec<String> {
        let subject = &self.index.name_columns[0];
        let all = self.index.entries.answers().columns().iter().map(|own| own.name().to_string());
        [subject.clone()].into_iter().chain(all.filter(|own| own != subject)).collect()
    }

    /// The ids and names of up to `most` entries, one of whose names begins with a text.
    pub(crate) fn beginning_with(&self, text: &str, most: usize) -> Vec<[&str; 2]> {
        let index = &*self.index;
        let names = &index.name_field().values;
        let start = index.query(text).map(|query| query.text).unwrap_or_default();
        let found = (names.position_of(&start)..names.len() as u32).map(crate::base::ids::ValueId);
        let found = found.take_while(|&name| !start.is_empty() && names[name].starts_with(&start));
        let held = found
            .flat_map(|name| &index.names.holders[name])
            .map(|&profile| index.entry_of[profile]);
        let entries: indexmap::IndexSet<_> =
            index.entries.find(text).into_iter().chain(held).take(64 * most).collect();
        entries
            .into_iter()
            .take(most)
            .map(|entry| [index.entries.id(entry), index.caption(entry)])
            .collect()
    }

    /// Under the register's names for its keys, which replace any keys that had those.
    fn as_object(&self, record: &impl Serialize) -> Result<Map<String, Value>> {
        let subject = &self.index.name_columns[0];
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
        // A name that is there but empty shows that no other key is a misspelling of it.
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
        all: &[Weighed],
        top: usize,
        finder: &Finder,
        weights: &Weights,
    ) -> Result<Answer> {
        let ranked = weights.rank(all.iter());
        let status = rank::status(
            &Vec::from_iter(ranked.iter().map(|(own, _)| *own)),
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
        own: (Ranked, &Weighed),
        finder: &Finder,
        weights: &Weights,
    ) -> Waterfall {
        weights.explain(own, &self.index.name_columns[0], finder.describe(row, own.1))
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
