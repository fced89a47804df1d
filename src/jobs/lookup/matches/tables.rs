//! Takes ranked entries, and gives the three tables of a match.

use polars::prelude::*;

use super::Matches;
use crate::Result;
use crate::base::ids::RecordId;
use crate::base::naming::first_free;
use crate::config::same_column;

pub(super) fn matches(all: &Matches) -> Result<DataFrame> {
    let rows = Vec::from_iter(all.queries.rows().map(Some));
    let named = all.queries.record_columns(["source", "id"], &rows)?;
    Ok(DataFrame::new(rows.len(), named.into_iter().chain(answers(all)?).collect())?)
}

fn answers(all: &Matches) -> Result<[Column; 3]> {
    let rows = || all.queries.rows();
    let entries = Vec::from_iter(rows().map(|row| all.match_of(row)));
    Ok([
        all.register.index.entries.id_column("match_id", &entries)?,
        floats("match_probability", rows().map(|row| all.best_probability(row))),
        Column::new("status".into(), Vec::from_iter(rows().map(|row| all.status(row).name()))),
    ])
}

pub(super) fn candidates(all: &Matches) -> Result<DataFrame> {
    let of_query = |row: RecordId| {
        all.ranked[row].iter().zip(1..=all.top as i64).map(move |(own, rank)| (row, rank, *own))
    };
    let listed = Vec::from_iter(all.queries.rows().flat_map(of_query));
    let rows = Vec::from_iter(listed.iter().map(|own| Some(own.0)));
    let entries = Vec::from_iter(listed.iter().map(|own| Some(own.2.entry)));
    let mut columns = Vec::from(all.queries.record_columns(["source", "id"], &rows)?);
    columns.extend([
        Int64Chunked::from_vec("rank".into(), listed.iter().map(|own| own.1).collect())
            .into_column(),
        all.register.index.entries.id_column("match_id", &entries)?,
        floats("match_weight", listed.iter().map(|own| own.2.weight)),
        floats("match_probability", listed.iter().map(|own| own.2.probability())),
    ]);
    Ok(DataFrame::new(listed.len(), columns)?)
}

/// The queries keep their columns' names, so one that is added gives way where its own is taken.
pub(super) fn matched(all: &Matches) -> Result<DataFrame> {
    let register = &all.register.index.entries;
    let entries = Vec::from_iter(all.queries.rows().map(|row| all.match_of(row)));
    let is_id = |column: &Column| {
        matches!(&register.records.id_columns[..], [only] if only == column.name().as_str())
            && register.are_rows()
    };
    let of_entries = register.columns(&entries)?.into_iter().filter(|own| !is_id(own));
    let of_entries = of_entries.map(|own| {
        let name = format!("match_{}", own.name());
        own.with_name(name.into())
    });

    let mut columns = all.queries.frame.columns().to_vec();
    for column in answers(all)?.into_iter().chain(of_entries) {
        let name = first_free(column.name(), |name| {
            columns.iter().any(|own| same_column(own.name(), name))
        });
        columns.push(column.with_name(name.into()));
    }
    Ok(DataFrame::new(entries.len(), columns)?)
}

fn floats(name: &str, values: impl Iterator<Item = f64>) -> Column {
    Float64Chunked::from_vec(name.into(), values.collect()).into_column()
}
