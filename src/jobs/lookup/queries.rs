//! Prepares a table of queries to be looked up. This includes working out which of its columns
//! correspond to which of the register's, since a file may call `payee` what the register calls
//! `name`.

use std::cmp::Ordering;
use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::index::{AREA, Details, Index, TOWN};
use super::rules::QueryMarks;
use crate::base::ids::{ProfileId, RecordId};
use crate::config::{Kind, same_column};
use crate::io::table::{Dictionary, ITEM_SEPARATOR, Table, Texts};
use crate::prepare::field::clean::area;
use crate::prepare::field::{Profiles, phrase_hash};
use crate::prepare::infer;
use crate::{Error, Result};

/// At most this many of a query's names are looked up.
const MOST_NAMES: usize = 4;
/// How many rows are read to choose the column that holds the queries' names.
const SAMPLED_ROWS: usize = 300;
/// When the column of names is chosen, the score of a column that has the same header as the
/// register's names is multiplied by this.
const SAY_OF_SAME_HEADER: f32 = 4.0;

/// Some queries, cleaned and ready to be looked up in a register.
pub(crate) struct Queries {
    /// The queries under the register's column names. Every column that the index reads is present,
    /// and is empty if the queries lack it.
    pub table: Table,
    /// Each column of names, with whether its text is the rest of the name in the previous column.
    names: Vec<(Texts, bool)>,
    /// For each column of towns, and then for each of wider areas, the hash of every row's place.
    places: [Vec<Vec<Option<u64>>>; 2],
    /// The columns that hold countries, which are also among the wider areas.
    countries: Vec<Texts>,
    /// Every column that has values, starting with the names.
    filled: Vec<Texts>,
    pub(super) details: Option<QueryDetails>,
    pub(super) marks: QueryMarks,
}

/// The places that a query gives in columns other than its name's.
pub(super) struct StatedPlaces {
    /// The hashes of the towns, and then of the wider areas.
    pub hashes: [Vec<u64>; 2],
    /// The codes of the countries.
    pub countries: Vec<&'static str>,
}

/// The queries' values other than names, such as postcodes, with the index to compare them in.
pub(super) struct QueryDetails {
    pub index: Arc<Details>,
    pub profiles: Profiles,
    /// For each query, the register's profiles that share a blocking key with it.
    pub sharing: Vec<Vec<ProfileId>>,
}

impl Queries {
    /// Whether a column of the register is evidence for these queries. Its names and towns always
    /// are, because a query's name may mention them.
    pub(super) fn are_matched_on(&self, column: &String, index: &Index) -> bool {
        index.name_columns.contains(column)
            || index.place_columns[TOWN].contains(column)
            || self.table.has_values(column)
    }

    /// Prepares a table of queries. `aligned` maps a column of the queries to the register's name
    /// for that column, where the two names differ.
    pub(super) fn new(
        given: &Table,
        aligned: &IndexMap<String, String>,
        index: &Index,
    ) -> Result<Self> {
        let mut table = given.seen_as(&index.columns(), aligned)?;
        table.derive(&index.config.derived);
        let texts = |columns: &[String]| -> Result<Vec<Texts>> {
            columns.iter().map(|column| table.texts(column)).collect()
        };
        let continues = |column: &String| index.config.kind_of(column) == Kind::NameContinuation;
        let names =
            texts(&index.name_columns)?.into_iter().zip(index.name_columns.iter().map(continues));
        let places = [texts(&index.place_columns[TOWN])?, texts(&index.place_columns[AREA])?]
            .map(|columns| columns.into_iter().map(|column| place_hashes(column, index)).collect());
        let countries = texts(&index.countries.columns)?;

        let mut compared =
            Details::compared(&index.config).flat_map(|(_, comparison)| comparison.read_columns());
        let details = match compared.any(|column| table.has_values(column)) {
            false => None,
            true => {
                let details = index.details()?;
                let (sharing, profiles) = index.pool.install(|| {
                    details.prepare(&table).map(|profiles| (details.sharing(&profiles), profiles))
                })?;
                Some(QueryDetails { index: details, profiles, sharing })
            }
        };
        let marks = QueryMarks::new(&table, &index.config, &index.vocabulary)?;
        let mut filled = index.columns();
        filled.retain(|column| table.has_values(column));
        filled.sort_by_key(|column| *column != index.name_columns[0]);
        let filled = texts(&filled)?;
        Ok(Self { names: names.collect(), places, countries, filled, details, marks, table })
    }

    /// Orders two queries by their values. Equal queries have the same candidates.
    pub(super) fn compare(&self, a: RecordId, b: RecordId) -> Ordering {
        let values = |row: RecordId| self.filled.iter().map(move |column| column.get(row.index()));
        values(a).cmp(values(b))
    }

    /// Returns a query's names as they were written, and then its entity's if it is an alias.
    pub fn names(&self, row: RecordId) -> Vec<String> {
        let mut names = Vec::<String>::new();
        for (column, continues) in &self.names {
            match (column.get(row.index()), names.last_mut()) {
                (Some(text), Some(last)) if *continues => *last = format!("{last} {text}"),
                (Some(text), _) => {
                    names.extend(text.split(ITEM_SEPARATOR).take(MOST_NAMES).map(String::from))
                }
                (None, _) => {}
            }
        }
        names.truncate(MOST_NAMES);
        names.extend(self.marks.entity(row).filter(|entity| !names.contains(entity)).cloned());
        names
    }

    /// Returns the places that a query gives in separate columns.
    pub(super) fn stated_places(&self, row: RecordId) -> StatedPlaces {
        let of_row = |columns: &Vec<Vec<_>>| columns.iter().filter_map(|it| it[row]).collect();
        let hashes = self.places.each_ref().map(of_row);
        let countries = self.countries.iter().filter_map(|column| column.get(row.index()));
        let countries = countries.flat_map(|text| text.split(ITEM_SEPARATOR));
        StatedPlaces { hashes, countries: countries.filter_map(area::country).collect() }
    }

    /// Returns up to `most` rows, spread evenly over the table. The choice does not depend on the
    /// order of the rows in the file.
    pub fn sample(table: &Table, most: usize) -> Vec<RecordId> {
        table.order.iter().copied().step_by(table.len().div_ceil(most).max(1)).collect()
    }
}

/// Returns the hash of each row's place, cleaned as a name is. Each distinct place is cleaned once.
fn place_hashes(column: Texts, index: &Index) -> Vec<Option<u64>> {
    let Dictionary { values, codes } = Dictionary::of(&[column]);
    let hash = |place| index.query(place).map(|place| phrase_hash(&place.text));
    let hashes = Vec::from_iter(values.iter().map(hash));
    codes.into_iter().map(|code| hashes[code as usize]).collect()
}

/// Maps each column of the queries to the register's column that holds the same thing under another
/// name. The mapping that a model has `learned` is used if the queries have all its columns, and if
/// the user has not named another column as the subject.
pub(super) fn align(
    queries: &Table,
    stated_subject: Option<&String>,
    learned: Option<&IndexMap<String, String>>,
    index: &Index,
) -> Result<IndexMap<String, String>> {
    let target = &index.subject();
    let has = |column: &String| queries.column(column).is_ok();
    let stated_subject = stated_subject.filter(|column| has(column));
    if let Some(learned) = learned {
        let subject =
            learned.iter().find(|(_, to)| *to == target).map_or(target, |(column, _)| column);
        let is_overruled = stated_subject.is_some_and(|column| !same_column(column, subject));
        if has(subject) && learned.keys().all(has) && !is_overruled {
            return Ok(learned.clone());
        }
    }
    let subject = stated_subject
        .map_or_else(|| choose_subject(queries, index), |column| Ok(column.clone()))?;
    let mut aligned =
        infer::align_queries(queries, &subject, &index.entries.records, &index.config)?;
    if !same_column(&subject, target) {
        aligned.insert_before(0, subject, target.clone());
    }
    Ok(aligned)
}

/// Chooses the column that holds the queries' names. This is the column that mentions the most
/// different names of the register or, if none mentions any, the one whose values look most like
/// names.
fn choose_subject(queries: &Table, index: &Index) -> Result<String> {
    let rows = Queries::sample(queries, SAMPLED_ROWS);
    let words = index.name_field().words();
    let mut best = None;
    let mut most = 0.0;
    for column in queries.value_names() {
        let texts = queries.texts_at(&column, &rows)?;
        let mut seen = HashSet::default();
        let mut mentioned = 0.0;
        // Texts without letters are skipped. A date or an amount may equal the name of an entry
        // that is called by a number, but only by chance.
        let has_letters = |text: &&str| text.contains(char::is_alphabetic);
        for query in texts.filled().filter(has_letters).filter_map(|text| index.query(text)) {
            // A name scores the square of its number of words. A town or a code can happen to equal
            // an entry's name, but only a short name.
            let names = index.names.within(&query).filter(|&(_, name)| seen.insert(name));
            mentioned +=
                names.map(|(_, name)| words.of_value[name].len().pow(2) as f32).fold(0.0, f32::max);
        }
        if same_column(&column, &index.subject()) {
            mentioned = SAY_OF_SAME_HEADER * (mentioned + 1.0);
        }
        if mentioned > most {
            (best, most) = (Some(column), mentioned);
        }
    }
    let by_look = || infer::column_of_names(&Default::default(), queries);
    let only = || queries.value_names().into_iter().next().filter(|_| queries.len() == 0);
    best.map_or_else(by_look, |best| Ok(Some(best)))?.or_else(only).ok_or_else(|| {
        Error::input("no column of the queries holds names")
            .at(&queries.sources[0].name)
            .mend("name it with --subject")
    })
}
