//! Takes flat columns, and gives the structs that they came from.

use indexmap::IndexMap;
use polars::prelude::*;

use crate::Result;
use crate::naming::first_free;

/// `paths` are those of the frame's last columns. Any before them stay as they are.
pub(crate) fn nest(frame: &DataFrame, paths: &[Vec<String>]) -> Result<DataFrame> {
    let own = frame.width() - paths.len();
    let columns = frame.columns().iter().map(Column::as_materialized_series).enumerate();
    let placed = columns.map(|(at, values)| match at.checked_sub(own).map(|at| &paths[at]) {
        Some(path) if path.len() > 1 => (path.iter().map(String::as_str).collect(), values),
        _ => (vec![values.name().as_str()], values),
    });
    let columns = assemble(placed.collect(), frame.height())?;
    Ok(DataFrame::new(frame.height(), columns.into_iter().map(Column::from).collect())?)
}

/// A name that is both a value and a struct, as messy JSON has it, gets a suffix the second time.
fn assemble(columns: Vec<(Vec<&str>, &Series)>, height: usize) -> Result<Vec<Series>> {
    let mut groups: IndexMap<(&str, Option<usize>), Vec<_>> = IndexMap::new();
    for (at, (path, values)) in columns.into_iter().enumerate() {
        let lone = (path.len() == 1).then_some(at);
        groups.entry((path[0], lone)).or_default().push((path[1..].to_vec(), values));
    }
    let mut assembled: Vec<Series> = Vec::new();
    for ((name, lone), members) in groups {
        let name =
            first_free(name, |name| assembled.iter().any(|other| other.name() == name)).into();
        assembled.push(match lone {
            Some(_) => members[0].1.clone().with_name(name),
            None => StructChunked::from_series(name, height, assemble(members, height)?.iter())?
                .into_series(),
        });
    }
    Ok(assembled)
}
