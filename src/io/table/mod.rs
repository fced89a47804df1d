//! Reads files, frames and PostgreSQL tables into one flat [`Table`], and writes results out.
//!
//! A value is read as it was written, or the error names the file, the row and the mend. The table
//! also fixes the canonical order of the records. Every sample and tie-break follows that order, so
//! results do not depend on the order of the input.

mod column;
mod derived;
mod flatten;
mod identity;
mod input;
mod limits;
mod notes;
mod original;
mod part;
mod read;
mod saved;
pub(crate) mod write;

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use foldhash::HashMap;
use polars::prelude::*;
use rayon::prelude::*;
use serde::Serialize;

pub(crate) use column::dictionary::Dictionary;
pub use column::foreign::readable_field;
pub(crate) use column::gather::{take, take_or_null};
pub(crate) use column::stored::Stored;
pub(crate) use column::text::Texts;
pub(crate) use column::typed::{from_json, from_texts};
pub(crate) use flatten::nest::nest;
pub(crate) use flatten::stack::lists_of;
pub(crate) use identity::digest::{as_given, digests};
pub(crate) use identity::directory::{Directory, Plain, RecordName, read_plain};
pub(crate) use identity::row_hash::{ROW_HASH_COLUMNS, RowHash};
pub use input::Input;
pub(crate) use notes::{Notes, Reject};
pub(crate) use part::batch::{Batch, IdColumns, Remembered, USUAL_SOURCE};
pub(crate) use part::layouts::MatchHeaders;
pub(crate) use part::partition::{adopt_renames, path_of};
pub(crate) use saved::decoder::Decoder;
pub(crate) use saved::json_rows::JsonRows;
pub(crate) use saved::schema::Schema;
pub(crate) use saved::snapshot::Layout;

use derived::DerivedColumn;
use flatten::Flat;
use flatten::renames::Renames;
use flatten::stack;
use identity::ids::{self, Ids};
use original::Original;

pub(crate) use crate::base::ITEM_SEPARATOR;
use crate::base::ids::RecordId;
use crate::config::{DateOrder, InputOptions, RenamesBySource, same_column};
use crate::{Error, Result};

/// The records of all the inputs, one source after another.
#[derive(Clone, Default)]
pub(crate) struct Table {
    /// The inputs' columns, flattened. Each is one Arrow chunk, so that a row can be read directly.
    pub frame: DataFrame,
    /// The columns that the config computes from those of the frame.
    derived: Vec<DerivedColumn>,
    /// The path at which each column was nested, such as `["address", "postalCode"]`.
    pub paths: Vec<Vec<String>>,
    /// The Parquet type that each column had in the input, so that the output can keep it.
    pub stored: HashMap<String, Stored>,
    pub sources: Vec<Source>,
    pub ids: Series,
    /// The columns that ids came from. Inference never compares them.
    pub id_columns: Vec<String>,
    /// The positions of the sources whose ids are mere row numbers.
    pub numbered: Vec<usize>,
    pub row_hashes: OnceLock<Vec<Option<RowHash>>>,
    /// Whether a store has put the ids in lower case.
    pub has_folded_ids: bool,
    /// The rows in canonical order, which does not depend on the input's order. It breaks all ties.
    pub order: Vec<RecordId>,
    pub renamed: Vec<Renamed>,
    /// Whether dates have the day or the month first, if the user has said.
    pub date_order: Option<DateOrder>,
    /// If the user has not said, each column's date order in the larger input of which this table
    /// is a part.
    pub date_orders: DateOrders,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    /// The input file, if it is a single Parquet file with just these columns and rows. Saving the
    /// run can then copy it.
    original: Option<Original>,
    pub notes: Notes,
    /// What each row is worth, or `None` for a row of a source that has no amounts at all. The list
    /// is empty unless the run has a weight.
    pub worth: Vec<Option<f64>>,
}

/// A function that chooses renamings under which several sources have the same columns. It is given
/// each source's column names, and a way to read the sources if it needs their values.
pub(crate) type Align<'a> =
    &'a dyn Fn(&[Vec<&str>], &dyn Fn() -> Result<Vec<Table>>) -> Result<RenamesBySource>;

/// The order of day and month in each column of dates.
pub(crate) type DateOrders = HashMap<String, DateOrder>;

#[derive(Clone)]
pub(crate) struct Source {
    pub name: String,
    pub rows: Range<usize>,
}

/// An input column that got a suffix because its name was taken.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Renamed {
    pub from: String,
    pub to: String,
}

impl fmt::Display for Renamed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the name of column `{}` was taken, so it is called `{}`", self.from, self.to)
    }
}

fn in_one_chunk(values: &Series) -> Series {
    // Published schemas have many columns that nobody fills. A fresh column of nulls takes no
    // memory until it is touched.
    if values.dtype().is_string() && values.null_count() == values.len() {
        return Series::full_null(PlSmallStr::EMPTY, values.len(), values.dtype());
    }
    values.rechunk()
}

impl Table {
    #[cfg(test)]
    pub fn load(inputs: &[Input], options: &InputOptions) -> Result<Self> {
        Self::load_aligned(inputs, options, None, None)
    }

    /// Reads one input apart from the others that the `options` may name, as a match does with its
    /// queries and its register.
    pub fn load_alone(input: &Input, options: &InputOptions) -> Result<Self> {
        let input = input.clone().named_apart_from("");
        Self::load_aligned(
            std::slice::from_ref(&input),
            &options.for_source(input.name().unwrap_or_default()),
            None,
            None,
        )
    }

    pub fn load_aligned(
        inputs: &[Input],
        options: &InputOptions,
        match_headers: Option<MatchHeaders>,
        align: Option<Align>,
    ) -> Result<Self> {
        let names = input::source_names(inputs)?;
        let sources = Vec::from_iter(names.iter().map(String::as_str));
        let renames = Renames::new(options, sources.iter().copied())?;
        let mut parts = Vec::new();
        let mut files = Vec::new();
        for (input, name) in inputs.iter().zip(&names) {
            let mut part = input.read(options, &mut files)?;
            let locate = |error: Error| error.at(input.describe());
            renames.apply(name, &mut part, None).map_err(locate)?;
            if let Some(match_headers) = match_headers {
                part.unite_changed_headers(name, match_headers).map_err(locate)?;
            }
            let found = ids::find(&part, &options.id_of(name, &sources)).map_err(locate)?;
            part.notes
                .warnings
                .extend(found.fallback.iter().map(|why| format!("{}: {why}", input.describe())));
            parts.push((name.clone(), part, found));
        }
        if let Some(align) = align.filter(|_| parts.len() > 1) {
            Self::align(&mut parts, align)?;
        }
        let mut table = Self::of_parts(parts, files, options.date_order)?;
        let is_only_input =
            |file: &Original| matches!(inputs, [only] if only.file() == Some(&file.path));
        table.original = table.notes.originals.pop().filter(is_only_input);
        Ok(table)
    }

    /// Shows `align` each source as a table of its own, and renames their columns as it says.
    fn align(parts: &mut [(String, Flat, Ids)], align: Align) -> Result<()> {
        let alone = |(name, part, ids): &(String, Flat, Ids)| {
            let copy =
                Flat { height: part.height, leaves: part.leaves.clone(), notes: Notes::default() };
            Self::of_parts(vec![(name.clone(), copy, ids.clone())], Vec::new(), None)
        };
        let columns =
            Vec::from_iter(parts.iter().map(|(_, part, _)| {
                Vec::from_iter(part.leaves.iter().map(|leaf| leaf.name.as_str()))
            }));
        let aligned = align(&columns, &|| parts.iter().map(alone).collect())?;
        for (name, part, ids) in parts {
            let Some(names) = aligned.get(name) else { continue };
            part.rename(names)?;
            // A column that was just united with another follows that one to its new name.
            let noted = part.notes.aligned.entry(name.clone()).or_default();
            noted.values_mut().for_each(|new| *new = names.get(new).unwrap_or(new).clone());
            noted.extend(names.clone());
            ids.columns
                .iter_mut()
                .for_each(|column| *column = names.get(column).unwrap_or(column).clone());
        }
        Ok(())
    }

    /// Stacks sources into a table. Each comes as its name, its columns and its ids.
    fn of_parts(
        all: Vec<(String, Flat, Ids)>,
        files: Vec<PathBuf>,
        date_order: Option<DateOrder>,
    ) -> Result<Self> {
        let mut parts = Vec::new();
        let mut ids = Vec::new();
        let mut sources = Vec::<Source>::new();
        for (name, part, found) in all {
            let start = sources.last().map_or(0, |source| source.rows.end);
            sources.push(Source { name, rows: start..start + part.height });
            parts.push(part);
            ids.push(found);
        }

        let mut whole = stack::stack(parts)?;
        if u32::try_from(whole.height).is_err() {
            return Err(Error::input("more than 4,294,967,295 records").mend("split the input"));
        }
        let renamed = whole.renamed();
        let paths = whole.leaves.iter().map(|leaf| leaf.path.clone()).collect();
        let mut by_path: HashMap<_, _> = whole.notes.stored.drain(..).collect();
        let stored = whole
            .leaves
            .iter()
            .filter_map(|leaf| Some((leaf.name.clone(), by_path.remove(&leaf.path)?)));
        let stored = stored.collect();
        let columns = whole
            .leaves
            .into_par_iter()
            .map(|leaf| in_one_chunk(&leaf.values).with_name(leaf.name.into()).into_column());
        let frame = DataFrame::new(whole.height, columns.collect())?;
        let numbered = (0..ids.len()).filter(|&at| ids[at].columns.is_empty()).collect();
        let order = ids::canonical_order(&frame, &sources, &ids)?;
        let id_columns = ids.iter().flat_map(|found| found.columns.clone()).collect();
        let ids = ids::concatenate(ids)?;

        Ok(Self {
            frame,
            derived: Vec::new(),
            original: None,
            paths,
            stored,
            sources,
            ids,
            id_columns,
            numbered,
            row_hashes: OnceLock::new(),
            has_folded_ids: false,
            order,
            renamed,
            date_order,
            date_orders: DateOrders::default(),
            files,
            notes: whole.notes,
            worth: Vec::new(),
        })
    }

    pub fn len(&self) -> usize {
        self.frame.height()
    }

    pub fn rows(&self) -> impl Iterator<Item = RecordId> + Clone + use<> {
        RecordId::all(self.len())
    }

    /// Returns the Parquet type of the id column, if all sources share one.
    pub fn stored_id(&self) -> Option<&Stored> {
        let first = self.id_columns.first()?;
        self.stored.get(first).filter(|_| self.id_columns.iter().all(|id| id == first))
    }

    pub fn date_order_of(&self, column: &str) -> Option<DateOrder> {
        self.date_order.or_else(|| self.date_orders.get(column).copied())
    }

    pub fn source_of(&self, row: RecordId) -> usize {
        self.sources.partition_point(|source| source.rows.end <= row.index())
    }

    /// Returns the names that a config may use: those of the input, and then the derived columns.
    pub fn column_names(&self) -> Vec<String> {
        let derived = self.derived.iter().map(|column| column.name.clone());
        self.input_names().into_iter().chain(derived).collect()
    }

    /// Returns the names of the input's columns, and of the members of its lists of structs.
    pub fn input_names(&self) -> Vec<String> {
        let with_members = |column: &Column| {
            let members = flatten::members(column.dtype()).iter();
            let members = members.map(|member| format!("{}_{}", column.name(), member.name()));
            [column.name().to_string()].into_iter().chain(members).collect::<Vec<_>>()
        };
        self.frame.columns().iter().flat_map(with_members).collect()
    }

    /// Returns the names of what can be compared. A list of structs is compared by its members,
    /// never whole.
    pub fn evidence_names(&self) -> Vec<String> {
        let has_members = |name: &str| {
            self.frame.column(name).is_ok_and(|c| !flatten::members(c.dtype()).is_empty())
        };
        self.column_names().into_iter().filter(|name| !has_members(name)).collect()
    }

    /// Returns the names of what can be compared, without the id columns.
    pub fn value_names(&self) -> Vec<String> {
        let mut names = self.evidence_names();
        names.retain(|name| !self.id_columns.iter().any(|id| same_column(id, name)));
        names
    }

    pub fn column(&self, name: &str) -> Result<Series> {
        if let Some(derived) = self.derived_column(name)? {
            return Ok(derived);
        }
        let columns = || self.frame.columns().iter().map(Column::as_materialized_series);
        let exact = columns().find(|column| column.name() == name);
        if let Some(column) = exact.or_else(|| columns().find(|c| same_column(c.name(), name))) {
            return Ok(column.clone());
        }
        for column in columns() {
            for member in flatten::members(column.dtype()) {
                if same_column(&format!("{}_{}", column.name(), member.name()), name) {
                    return flatten::list_of_member(column, member.name());
                }
            }
        }
        let known = self.column_names();
        let error = Error::config(format!("the input has no column `{name}`"));
        Err(error.suggest(name, known.iter().map(String::as_str)))
    }

    /// Returns a column's values in some rows, as text.
    pub fn texts_at(&self, name: &str, rows: &[RecordId]) -> Result<Texts> {
        Texts::of(&take(&self.column(name)?, rows)?)
    }

    pub fn texts(&self, name: &str) -> Result<Texts> {
        Texts::of(&self.column(name)?)
    }
}
