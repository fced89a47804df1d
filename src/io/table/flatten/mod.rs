//! Flattens nested columns, so that `address.postalCode` becomes `address_postalCode`. Everything
//! after reading works on flat columns with distinct names.

pub(super) mod nest;
pub(super) mod renames;
pub(super) mod stack;
mod unite;

use foldhash::HashSet;
use indexmap::IndexMap;
use polars::prelude::*;
use rayon::prelude::*;

use super::notes::Notes;
use super::{Renamed, Texts, limits};
use crate::base::naming::first_free;
use crate::config::JOIN;
use crate::config::same_column;
use crate::{Error, Result};

/// `deduplicated.parquet` begins with these columns, so an input column of such a name gets a
/// suffix.
const RESERVED: [&str; 2] = ["cluster_id", "record_count"];

/// The flat columns of an input. Each remembers where it was nested, so that the output can be
/// nested again.
#[derive(Default)]
pub(super) struct Flat {
    pub height: usize,
    pub leaves: Vec<Leaf>,
    pub notes: Notes,
}

#[derive(Clone)]
pub(super) struct Leaf {
    pub name: String,
    pub path: Vec<String>,
    pub values: Series,
}

impl Flat {
    /// Names each column after its path. If two would have one name, the less nested keeps it and
    /// the other gets a suffix.
    pub fn new(height: usize, columns: Vec<(Vec<String>, Series)>) -> Self {
        let leaf = |(path, values): (Vec<String>, _)| Leaf { name: path.join("_"), path, values };
        let mut leaves: Vec<Leaf> = columns.into_iter().map(leaf).collect();
        let mut by_depth: Vec<&mut Leaf> = leaves.iter_mut().collect();
        by_depth.sort_by_key(|leaf| leaf.path.len());

        // Names must differ in more than letter case, because the SQL engines that read the output
        // ignore case.
        let mut taken: HashSet<String> = RESERVED.into_iter().map(String::from).collect();
        by_depth.retain(|leaf| !taken.insert(leaf.name.to_lowercase()));
        for leaf in by_depth {
            leaf.name = first_free(&leaf.name, |name| taken.contains(&name.to_lowercase()));
            taken.insert(leaf.name.to_lowercase());
        }
        Self { height, leaves, notes: Notes::default() }
    }

    pub fn of_frame(frame: &DataFrame) -> Result<Self> {
        let mut columns = Vec::new();
        for column in frame.columns() {
            limits::check_depth(depth(column.dtype()))
                .map_err(|error| error.at(format!("column `{}`", column.name())))?;
            let path = vec![column.name().to_string()];
            flatten(path, column.as_materialized_series().clone(), &mut columns)?;
        }
        Ok(Self::new(frame.height(), columns))
    }

    pub fn with_column(self, name: &str, values: Series) -> Self {
        let columns = self.leaves.into_iter().map(|leaf| (leaf.path, leaf.values));
        let columns = columns.chain([(vec![name.to_owned()], values)]).collect();
        Self { notes: self.notes, ..Self::new(self.height, columns) }
    }

    pub fn check_limits(&self) -> Result<()> {
        limits::check_columns(
            self.leaves.iter().map(|leaf| members(leaf.values.dtype()).len().max(1)).sum(),
        )?;
        let check = |leaf: &Leaf| {
            let (row, error) = limits::first_too_long(&leaf.values)?;
            Some(error.at(format!("row {}, column `{}`", row + 1, leaf.name)))
        };
        self.leaves.par_iter().find_map_first(check).map_or(Ok(()), Err)
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        let names = || self.leaves.iter().map(|leaf| leaf.name.as_str());
        names().position(|known| same_column(known, name)).ok_or_else(|| {
            Error::call(format!("there is no column `{name}`")).suggest(name, names())
        })
    }

    /// Returns the positions of the columns that a key of `[input.rename]` names. A key such as
    /// `first + last` names several.
    pub fn positions(&self, key: &str) -> Result<Vec<usize>> {
        match self.position(key) {
            Err(_) if key.contains(JOIN) => {
                key.split(JOIN).map(|name| self.position(name)).collect()
            }
            position => Ok(vec![position?]),
        }
    }

    /// Renames columns. A key that joins several columns adds a new one, and keeps its parts. A
    /// column that gets the name of another is united with it.
    pub fn rename(&mut self, names: &IndexMap<String, String>) -> Result<()> {
        let positions: Result<Vec<_>> = names.keys().map(|old| self.positions(old)).collect();
        let mut renamed = Vec::new();
        for (positions, (old, new)) in positions?.into_iter().zip(names) {
            let path = vec![new.clone()];
            match positions[..] {
                [only] => {
                    self.leaves[only].path = path;
                    renamed.push(only);
                }
                _ => {
                    let values = self.joined(&positions)?;
                    renamed.push(self.leaves.len());
                    self.leaves.push(Leaf { name: old.clone(), path, values });
                    self.notes.originals.clear();
                }
            }
        }
        self.unite_namesakes(&renamed)?;
        let old_names = Vec::from_iter(self.leaves.iter().map(|leaf| leaf.name.to_lowercase()));
        let columns = self.leaves.drain(..).map(|leaf| (leaf.path, leaf.values)).collect();
        self.leaves = Self::new(self.height, columns).leaves;
        let new_names: foldhash::HashMap<_, _> = old_names.iter().zip(&self.leaves).collect();
        for (name, _) in &mut self.notes.absences {
            if let Some(leaf) = new_names.get(name) {
                *name = leaf.name.to_lowercase();
            }
        }
        Ok(())
    }

    fn joined(&self, positions: &[usize]) -> Result<Series> {
        let parts: Vec<Texts> = positions
            .iter()
            .map(|&at| Texts::of(&self.leaves[at].values))
            .collect::<Result<_>>()?;
        let join = |row| {
            let filled = Vec::from_iter(parts.iter().filter_map(|part| part.get(row)));
            (!filled.is_empty()).then(|| filled.join(" "))
        };
        Ok((0..self.height).map(join).collect::<Texts>().into_series(PlSmallStr::EMPTY))
    }

    pub fn renamed(&self) -> Vec<Renamed> {
        let changed = self.leaves.iter().filter(|leaf| leaf.name != leaf.path.join("_"));
        changed.map(|leaf| Renamed { from: leaf.path.join("."), to: leaf.name.clone() }).collect()
    }
}

fn depth(data_type: &DataType) -> usize {
    match data_type {
        DataType::Struct(members) => {
            1 + members.iter().map(|member| depth(member.dtype())).max().unwrap_or(0)
        }
        other => other.inner_dtype().map_or(0, |item| 1 + depth(item)),
    }
}

fn flatten(path: Vec<String>, values: Series, flat: &mut Vec<(Vec<String>, Series)>) -> Result<()> {
    if !values.dtype().is_struct() {
        flat.push((path, values));
        return Ok(());
    }
    for member in values.struct_()?.fields_as_series() {
        flatten([&path[..], &[member.name().to_string()]].concat(), member, flat)?;
    }
    Ok(())
}

/// Returns the members of the structs in a list type. Any other type has none.
pub(super) fn members(data_type: &DataType) -> &[Field] {
    match data_type {
        DataType::List(item) => match item.as_ref() {
            DataType::Struct(members) => members,
            _ => &[],
        },
        _ => &[],
    }
}

/// Picks one member out of a column of lists of structs, which gives a column of lists.
pub(super) fn list_of_member(lists: &Series, member: &str) -> Result<Series> {
    let pick = |items: Series| items.struct_()?.field_by_name(member);
    Ok(lists.list()?.apply_to_inner(&pick)?.into_series())
}
