//! Finds each source's ids, and from them the canonical order of the records, which does not depend
//! on the order of the rows.

use std::ops::Range;

use polars::prelude::*;
use rayon::prelude::*;

use crate::base::ids::RecordId;
use crate::base::seeded::{hash_text, mix};
use crate::io::table::Source;
use crate::io::table::column::text::Texts;
use crate::io::table::flatten::{Flat, stack};
use crate::{Error, Result};

/// The ids of one source's records.
#[derive(Clone)]
pub(crate) struct Ids {
    values: Series,
    /// The columns that the ids came from. It is empty if they are row numbers.
    pub columns: Vec<String>,
    /// The source's rows in order of id, or `None` if the ids are row numbers.
    sorted: Option<Vec<u32>>,
    /// If row numbers are used for want of ids, a warning that says why.
    pub fallback: Option<String>,
}

impl Ids {
    pub fn row_numbers(numbers: Vec<i64>) -> Self {
        let values = Int64Chunked::from_vec("id".into(), numbers).into_series();
        Self { values, columns: Vec::new(), sorted: None, fallback: None }
    }

    pub fn new(values: Series, columns: Vec<String>, sorted: Vec<u32>) -> Self {
        Self { values, columns, sorted: Some(sorted), fallback: None }
    }
}

pub(crate) fn find(part: &Flat, named: &[String]) -> Result<Ids> {
    if !named.is_empty() {
        let positions: Result<Vec<usize>> = named.iter().map(|name| part.position(name)).collect();
        let mend = "mend those rows, or name columns that together tell every record apart";
        return from_columns(part, &positions?)?.map_err(|flaw| Error::input(flaw).mend(mend));
    }
    let why = match part.position("id") {
        Ok(position) => match from_columns(part, &[position])? {
            Ok(ids) => return Ok(ids),
            Err(flaw) => flaw,
        },
        Err(_) => "there is no `id` column".into(),
    };
    let fallback = Some(format!("{why}, so ids are row numbers; --id names another column"));
    Ok(Ids { fallback, ..Ids::row_numbers((1..=part.height as i64).collect()) })
}

/// Reads ids from some columns. The inner error says why those columns cannot serve, such as a gap
/// or a repeat.
fn from_columns(part: &Flat, positions: &[usize]) -> Result<Result<Ids, String>> {
    let leaves = || positions.iter().map(|&position| &part.leaves[position]);
    let columns: Vec<String> = leaves().map(|leaf| leaf.name.clone()).collect();
    let first = &part.leaves[positions[0]].values;
    if let Some(sorted) = (positions.len() == 1).then(|| sort_numbers(first)).flatten() {
        return Ok(Ok(Ids::new(first.clone(), columns, sorted)));
    }
    let pieces: Vec<Texts> = leaves().map(|leaf| Texts::of(&leaf.values)).collect::<Result<_>>()?;
    for (name, piece) in columns.iter().zip(&pieces) {
        let gaps = piece.iter().zip(0..).filter(|(id, _)| id.is_none_or(|id| id.trim().is_empty()));
        let gaps: Vec<u32> = gaps.map(|(_, row)| row).collect();
        if !gaps.is_empty() {
            return Ok(Err(format!("`{name}` is empty in {}", name_rows(&gaps))));
        }
    }

    let (values, texts) = match &pieces[..] {
        [only] if !first.dtype().is_nested() => (first.clone(), only.clone()),
        _ => {
            let texts: Texts = (0..part.height).map(|row| Some(compose(&pieces, row))).collect();
            (texts.clone().into_series("id".into()), texts)
        }
    };
    let id = |row: u32| texts.get(row as usize).unwrap_or_default();
    let sorted = sorted(&texts, 0..part.height);
    if let Some(repeats) = sorted.chunk_by(|&a, &b| id(a) == id(b)).find(|rows| rows.len() > 1) {
        let names = columns.join("` + `");
        let rows = name_rows(repeats);
        return Ok(Err(format!("`{names}` is {:?} in {rows}", id(repeats[0]))));
    }
    Ok(Ok(Ids::new(values, columns, sorted)))
}

/// Sorts rows by id. Shorter ids come first, so that numbers sort alike whether they are stored as
/// text or not.
pub(crate) fn sorted(ids: &Texts, rows: Range<usize>) -> Vec<u32> {
    let id = |row: u32| ids.get(row as usize).unwrap_or_default();
    let mut sorted: Vec<u32> = rows.map(|row| row as u32).collect();
    sorted.par_sort_unstable_by_key(|&row| (id(row).len(), id(row), row));
    sorted
}

/// Sorts rows by id without making text, if the ids are distinct natural numbers. Otherwise it
/// returns `None`.
fn sort_numbers(ids: &Series) -> Option<Vec<u32>> {
    let ids = ids.i64().ok().filter(|ids| !ids.has_nulls())?;
    let mut keyed: Vec<(i64, u32)> = ids.data_views().flatten().copied().zip(0..).collect();
    keyed.par_sort_unstable();
    let are_fit = keyed.first()?.0 >= 0 && keyed.windows(2).all(|pair| pair[0].0 != pair[1].0);
    are_fit.then(|| keyed.into_iter().map(|(_, row)| row).collect())
}

/// Joins a row's values in several id columns with `|`. They are escaped, so that different values
/// never give the same id.
pub(crate) fn compose(pieces: &[Texts], row: usize) -> String {
    let escape =
        |piece: &Texts| piece.get(row).unwrap_or("").replace('\\', "\\\\").replace('|', "\\|");
    pieces.iter().map(escape).collect::<Vec<_>>().join("|")
}

pub(crate) fn name_rows(rows: &[u32]) -> String {
    const MOST_NAMED: usize = 5;
    let named: Vec<String> =
        rows.iter().take(MOST_NAMED).map(|row| (row + 1).to_string()).collect();
    match rows.len() {
        1 => format!("row {}", named[0]),
        count if count <= MOST_NAMED => format!("rows {}", named.join(", ")),
        count => format!("rows {} and {} more", named.join(", "), count - MOST_NAMED),
    }
}

pub(crate) fn concatenate(ids: Vec<Ids>) -> Result<Series> {
    Ok(stack::concatenate(ids.into_iter().map(|ids| ids.values).collect())?.rechunk())
}

/// Sorts the records by source name, and then by id. Where ids are row numbers it sorts by a hash
/// of the row's values.
pub(crate) fn canonical_order(
    frame: &DataFrame,
    sources: &[Source],
    ids: &[Ids],
) -> Result<Vec<RecordId>> {
    let needs_hashes = ids.iter().any(|ids| ids.sorted.is_none());
    let hashes = if needs_hashes { hash_rows(frame)? } else { Vec::new() };
    let mut by_name: Vec<(&Source, &Ids)> = sources.iter().zip(ids).collect();
    by_name.sort_by_key(|(source, _)| &source.name);

    let mut order = Vec::with_capacity(frame.height());
    for (source, ids) in by_name {
        if let Some(sorted) = &ids.sorted {
            order.extend(sorted.iter().map(|row| RecordId(source.rows.start as u32 + row)));
        } else {
            let mut keyed: Vec<_> =
                source.rows.clone().map(|row| (hashes[row], RecordId::new(row))).collect();
            keyed.par_sort_unstable();
            order.extend(keyed.into_iter().map(|(_, row)| row));
        }
    }
    Ok(order)
}

/// Hashes each row by adding up its filled cells' hashes, so that neither the order of the columns
/// nor an empty column matters.
pub(crate) fn hash_rows(frame: &DataFrame) -> Result<Vec<u64>> {
    let mut hashes = vec![0_u64; frame.height()];
    for column in frame.columns() {
        let texts = Texts::of(column.as_materialized_series())?;
        let name = hash_text(&column.name().to_lowercase());
        hashes.par_iter_mut().enumerate().for_each(|(row, hash)| {
            if let Some(text) = texts.get(row).filter(|text| !text.is_empty()) {
                *hash = hash.wrapping_add(mix(name ^ hash_text(text)));
            }
        });
    }
    Ok(hashes)
}
