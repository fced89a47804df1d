//! Puts flat columns back into the structs that they came from, for `--nested`.

use indexmap::IndexMap;
use polars::prelude::*;

use crate::Result;
use crate::base::naming::first_free;
use crate::io::table::Table;

/// Nests each of a frame's columns as it was in the `input`. Columns that the input lacks stay at
/// the top.
pub(crate) fn nest(frame: &DataFrame, input: &Table) -> Result<DataFrame> {
    let columns = frame.columns().iter().map(Column::as_materialized_series);
    let path_of = |name: &str| input.frame.get_column_index(name).map(|at| &input.paths[at]);
    let placed = columns.map(|values| match path_of(values.name()) {
        Some(path) if path.len() > 1 => (path.iter().map(String::as_str).collect(), values),
        _ => (vec![values.name().as_str()], values),
    });
    let columns = assemble(placed.collect(), frame.height())?;
    Ok(DataFrame::new(frame.height(), columns.into_iter().map(Column::from).collect())?)
}

/// Groups columns into structs by the first part of their paths. Messy JSON can have one name both
/// as a value and as a struct, and then the second gets a suffix.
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
