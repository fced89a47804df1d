//! Takes a table of queries, and gives it in the register's columns, ready to be looked up.

use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::index::{AREA, Details, Index, TOWN};
use crate::base::ids::{ProfileId, RecordId};
use crate::config::{Kind, same_column};
use crate::io::table::{ITEM_SEPARATOR, Table, Texts};
use crate::prepare::field::{Profiles, phrase_hash};
use crate::prepare::infer;
use crate::{Error, Result};

/// No more of a query's names are looked up.
const MOST_NAMES: usize = 4;
/// The column of queries is chosen from so many rows.
const SAMPLED_ROWS: usize = 300;
/// Another column must mention so many times more than one with the register's own header.
const SAY_OF_SAME_HEADER: f32 = 4.0;

pub(super) struct Queries {
    /// It has every column that the index reads.
    pub table: Table,
    /// Each column of names, with whether it continues the one before.
    names: Vec<(Texts, bool)>,
    /// The columns of towns, and those of wider areas.
    places: [Vec<Texts>; 2],
    pub details: Option<QueryDetails>,
}

/// For queries that have more than names.
pub(super) struct QueryDetails {
    pub index: Arc<Details>,
    pub profiles: Profiles,
    /// By query, the register's profiles that share a key with it.
    pub sharing: Vec<Vec<ProfileId>>,
}

impl Queries {
    /// `aligned` has the columns that the register calls otherwise.
    pub fn new(given: &Table, aligned: &IndexMap<String, String>, index: &Index) -> Result<Self> {
        let table = given.seen_as(&index.columns(), aligned)?;
        let texts = |columns: &[String]| -> Result<Vec<Texts>> {
            columns.iter().map(|column| table.texts(column)).collect()
        };
        let continues = |column: &String| index.config.kind_of(column) == Kind::NameContinuation;
        let names =
            texts(&index.name_columns)?.into_iter().zip(index.name_columns.iter().map(continues));
        let places = [texts(&index.place_columns[TOWN])?, texts(&index.place_columns[AREA])?];

        let mut compared = Details::compared(&index.config).flat_map(|(_, own)| &own.columns);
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
        Ok(Self { names: names.collect(), places, details, table })
    }

    /// A query's names, as they were written.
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
        names
    }

    /// The hashes of the towns, and of the areas, that a query has in columns of their own.
    pub fn stated_places(&self, row: RecordId, index: &Index) -> [Vec<u64>; 2] {
        self.places.each_ref().map(|columns| {
            let texts = columns.iter().filter_map(|column| index.query(column.get(row.index())?));
            texts.map(|place| phrase_hash(&place.text)).collect()
        })
    }

    /// Up to `most` rows, spread evenly, in an order that does not depend on the file's.
    pub fn sample(table: &Table, most: usize) -> Vec<RecordId> {
        table.order.iter().copied().step_by(table.len().div_ceil(most).max(1)).collect()
    }
}

/// The queries' columns that hold what the register has under another name. A model's, which are
/// `learned`, hold if the queries have them all.
pub(super) fn align(
    queries: &Table,
    stated_subject: Option<&String>,
    learned: Option<&IndexMap<String, String>>,
    index: &Index,
) -> Result<IndexMap<String, String>> {
    let target = &index.name_columns[0];
    let has = |column: &String| queries.column(column).is_ok();
    let stated_subject = stated_subject.filter(|own| has(own));
    if let Some(learned) = learned {
        let subject = learned.iter().find(|(_, to)| *to == target).map_or(target, |(own, _)| own);
        let is_overruled = stated_subject.is_some_and(|own| !same_column(own, subject));
        if has(subject) && learned.keys().all(has) && !is_overruled {
            return Ok(learned.clone());
        }
    }
    let subject =
        stated_subject.map_or_else(|| choose_subject(queries, index), |own| Ok(own.clone()))?;
    let mut aligned =
        infer::align_queries(queries, &subject, &index.entries.records, &index.config)?;
    if !same_column(&subject, target) {
        aligned.insert_before(0, subject, target.clone());
    }
    Ok(aligned)
}

/// The column that mentions most different names of the register, or else the likeliest by its
/// look.
fn choose_subject(queries: &Table, index: &Index) -> Result<String> {
    let rows = Queries::sample(queries, SAMPLED_ROWS);
    let words = index.name_field().words();
    let mut best = None;
    let mut most = 0.0;
    for column in queries.value_names() {
        let texts = queries.texts_at(&column, &rows)?;
        let mut seen = HashSet::default();
        let mut mentioned = 0.0;
        // A date or an amount may spell an entry that is called by a number, but only by chance.
        let has_letters = |text: &&str| text.contains(char::is_alphabetic);
        for query in texts.filled().filter(has_letters).filter_map(|text| index.query(text)) {
            // A town or a code is sometimes a name too, but a short one.
            let names = index.names.within(&query).filter(|&(_, name)| seen.insert(name));
            mentioned +=
                names.map(|(_, name)| words.of_value[name].len().pow(2) as f32).fold(0.0, f32::max);
        }
        if same_column(&column, &index.name_columns[0]) {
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
