//! Builds the three result tables of a match: `matches`, `candidates` and `matched`.

use polars::prelude::*;

use super::Matches;
use crate::Result;
use crate::base::ids::RecordId;
use crate::base::naming::first_free;
use crate::config::same_column;

pub(super) fn matches(matches: &Matches) -> Result<DataFrame> {
    let rows = Vec::from_iter(matches.queries.rows().map(Some));
    let named = matches.queries.record_columns(["source", "id"], &rows)?;
    Ok(DataFrame::new(rows.len(), named.into_iter().chain(answers(matches)?).collect())?)
}

fn answers(matches: &Matches) -> Result<[Column; 3]> {
    let rows = || matches.queries.rows();
    let entries = Vec::from_iter(rows().map(|row| matches.match_of(row)));
    Ok([
        matches.register.index.entries.id_column("match_id", &entries)?,
        floats("match_probability", rows().map(|row| matches.best_probability(row))),
        Column::new("status".into(), Vec::from_iter(rows().map(|row| matches.status(row).name()))),
    ])
}

pub(super) fn candidates(matches: &Matches) -> Result<DataFrame> {
    let of_query = |row: RecordId| {
        matches.ranked[row]
            .iter()
            .zip(1..=matches.top as i64)
            .map(move |(ranked, rank)| (row, rank, *ranked))
    };
    let listed = Vec::from_iter(matches.queries.rows().flat_map(of_query));
    let rows = Vec::from_iter(listed.iter().map(|&(row, ..)| Some(row)));
    let entries = Vec::from_iter(listed.iter().map(|(.., ranked)| Some(ranked.entry)));
    let mut columns = Vec::from(matches.queries.record_columns(["source", "id"], &rows)?);
    columns.extend([
        Int64Chunked::from_vec("rank".into(), listed.iter().map(|&(_, rank, _)| rank).collect())
            .into_column(),
        matches.register.index.entries.id_column("match_id", &entries)?,
        floats("match_weight", listed.iter().map(|(.., ranked)| ranked.weight)),
        floats("match_probability", listed.iter().map(|(.., ranked)| ranked.probability())),
    ]);
    Ok(DataFrame::new(listed.len(), columns)?)
}

/// Builds the table of the queries with their answers and their matched entries' columns. The
/// queries' columns keep their names, so an added column is renamed if its name is taken.
pub(super) fn matched(matches: &Matches) -> Result<DataFrame> {
    let register = &matches.register.index.entries;
    let entries = Vec::from_iter(matches.queries.rows().map(|row| matches.match_of(row)));
    let is_id = |column: &Column| {
        matches!(&register.records.id_columns[..], [only] if only == column.name().as_str())
            && register.are_rows()
    };
    let of_entries = register.columns(&entries)?.into_iter().filter(|column| !is_id(column));
    let of_entries = of_entries.map(|column| {
        let name = format!("match_{}", column.name());
        column.with_name(name.into())
    });

    let mut columns = matches.queries.frame.columns().to_vec();
    for column in answers(matches)?.into_iter().chain(of_entries) {
        let name = first_free(column.name(), |name| {
            columns.iter().any(|taken| same_column(taken.name(), name))
        });
        columns.push(column.with_name(name.into()));
    }
    Ok(DataFrame::new(entries.len(), columns)?)
}

fn floats(name: &str, values: impl Iterator<Item = f64>) -> Column {
    Float64Chunked::from_vec(name.into(), values.collect()).into_column()
}
