//! Finds the columns whose header changed between the files of one source, so that they can be made
//! one.
//!
//! A wrong guess would mix two columns, so only three cases are taken: headers that differ in
//! nothing but spaces and punctuation, the column of names, and the weight. In each, no file may
//! have both columns.

use indexmap::IndexMap;

use crate::Result;
use crate::config::{Config, JOIN, RenamesBySource, same_column};
use crate::io::table::Table;
use crate::prepare::infer;
use crate::resolve::merge::weight;

/// Returns the renamings that unite such columns. `layouts` has a table for each set of headers
/// that the source's files have, the largest first.
pub(crate) fn changed_headers(
    config: &Config,
    layouts: &[Table],
) -> Result<IndexMap<String, String>> {
    let mut proposed = respelt(config, layouts);
    proposed.extend(infer::align_layouts(config, layouts)?);
    proposed.extend(weight::under_other_headers(config, layouts)?);

    let mut names = IndexMap::<String, String>::new();
    for (old, new) in proposed {
        let new = names.get(&new).cloned().unwrap_or(new);
        let has = |layout: &Table, name: &str| layout.column(name).is_ok();
        let has_new = |layout: &Table| {
            has(layout, &new) || names.iter().any(|(from, to)| *to == new && has(layout, from))
        };
        let is_safe = !old.contains(JOIN)
            && !names.contains_key(&old)
            && layouts.iter().any(has_new)
            && !layouts.iter().any(|layout| has(layout, &old) && has_new(layout))
            && !is_named_in(config, &old);
        if is_safe {
            names.values_mut().filter(|to| **to == old).for_each(|to| to.clone_from(&new));
            names.insert(old, new);
        }
    }
    Ok(names)
}

/// Removes from the renamings that align several sources those that could make a total wrong.
/// Alignment asks only whether two columns are the same kind of evidence, which `Amount` and
/// `Amount (£000)` are.
pub(crate) fn sparing_weight(
    mut aligned: RenamesBySource,
    config: &Config,
    sources: &dyn Fn() -> Result<Vec<Table>>,
) -> Result<RenamesBySource> {
    let is_weight = |column: &String| config.merge.is_weight(column);
    if aligned.values().flatten().any(|(old, new)| is_weight(old) || is_weight(new)) {
        let sure = weight::under_other_headers(config, &sources()?)?;
        let is_sure = |old: &String| sure.iter().any(|(other, _)| other == old);
        for names in aligned.values_mut() {
            names.retain(|old, new| !is_weight(old) && (!is_weight(new) || is_sure(old)));
        }
        aligned.retain(|_, names| !names.is_empty());
    }
    Ok(aligned)
}

/// Pairs the headers that differ only in spaces and punctuation, as `Supplier Name` and
/// `supplier_name` do. The spelling that the config uses is kept, or else the largest layout's.
fn respelt(config: &Config, layouts: &[Table]) -> Vec<(String, String)> {
    let mut spellings = IndexMap::<String, Vec<&str>>::new();
    for column in layouts.iter().flat_map(|layout| layout.frame.columns()) {
        let plain = column.name().replace(|c: char| c.is_whitespace() || "_-.:".contains(c), "");
        spellings.entry(plain.to_lowercase()).or_default().push(column.name());
    }
    let renamings = spellings.into_values().flat_map(|names| {
        let kept = *names.iter().find(|name| is_named_in(config, name)).unwrap_or(&names[0]);
        names.into_iter().filter(move |&name| name != kept).map(move |name| (name, kept))
    });
    renamings.map(|(old, new)| (old.to_owned(), new.to_owned())).collect()
}

/// Whether the user's settings speak of a column, which must then keep its name.
fn is_named_in(config: &Config, column: &str) -> bool {
    let is_id = |entry: &String| entry.rsplit('=').next().is_some_and(|id| same_column(id, column));
    config.input.id.iter().any(is_id)
        || config.named_columns().iter().any(|(_, name)| same_column(name, column))
}
