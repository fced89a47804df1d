//! The columns of a store. Each record is kept as a JSON list, and the schema says which column
//! each position stands for.

use std::io::Cursor;

use polars::prelude::*;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::decoder::Decoder;
use super::heading::{Heading, no_type};
use crate::Result;
use crate::base::ids::RecordId;

use crate::io::table::column::typed::{from_json, from_texts, items_of, unquoted};
use crate::io::table::flatten::stack::common_type;
use crate::io::table::write::as_json;
use crate::io::table::{Source, Table, Texts, take};

/// A store's columns in order. New ones are only added at the end, and types only widen, so old
/// records stay readable.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Schema {
    headings: Vec<Heading>,
    /// The type of the ids. Like the columns' types, it is saved by [`Self::types_as_bytes`] and
    /// not as JSON.
    #[serde(skip, default = "no_type")]
    id_type: DataType,
}

/// Returns a type that holds the values of both. Stored values are text, so a time or a decimal can
/// also gain precision.
fn widened(known: &DataType, other: &DataType) -> DataType {
    match (known, other) {
        (DataType::Datetime(a, zone), DataType::Datetime(b, other))
            if zone.is_some() == other.is_some() =>
        {
            let is_finer = *b == TimeUnit::Nanoseconds || *a == TimeUnit::Milliseconds;
            DataType::Datetime(if is_finer { *b } else { *a }, zone.clone())
        }
        (DataType::Decimal(_, a), DataType::Decimal(_, b)) if known != other => {
            DataType::Decimal(38, *a.max(b))
        }
        _ => common_type(known, other),
    }
}

impl Default for Schema {
    fn default() -> Self {
        Self { headings: Vec::new(), id_type: no_type() }
    }
}

impl Schema {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.headings.iter().map(|heading| heading.name.as_str())
    }

    /// Returns the name and the nesting of each column that has ever had a value.
    pub fn filled_columns(&self) -> impl Iterator<Item = (&str, &[String])> {
        let filled = self.headings.iter().filter(|heading| heading.is_filled);
        filled.map(|heading| (heading.name.as_str(), &heading.path[..]))
    }

    /// Saves the types as an Arrow file without rows, since Polars promises no other stable form
    /// for them.
    pub fn types_as_bytes(&self) -> Result<Vec<u8>> {
        let types = self.headings.iter().map(|heading| &heading.data_type).chain([&self.id_type]);
        let columns = types
            .enumerate()
            .map(|(at, data_type)| Column::new_empty(at.to_string().into(), data_type));
        let mut bytes = Vec::new();
        IpcWriter::new(&mut bytes).finish(&mut DataFrame::new(0, columns.collect())?)?;
        Ok(bytes)
    }

    pub fn set_types(&mut self, bytes: &[u8]) -> Option<()> {
        let mut types = IpcReader::new(Cursor::new(bytes)).finish().ok()?.dtypes();
        self.id_type = types.pop().filter(|_| types.len() == self.headings.len())?;
        self.headings
            .iter_mut()
            .zip(types)
            .for_each(|(heading, data_type)| heading.data_type = data_type);
        Some(())
    }

    /// Adds a table's new columns and widens the types of known ones. Returns the values in some
    /// `rows`, with each column at its position in the schema.
    pub fn admit_all(&mut self, table: &Table, rows: &[RecordId]) -> Result<Vec<Option<Series>>> {
        let are_all = rows.iter().copied().eq(table.rows());
        if table.len() > 0 {
            self.id_type = common_type(&self.id_type, table.ids.dtype());
        }
        let mut columns: Vec<Option<Series>> = Vec::new();
        for (column, path) in table.frame.columns().iter().zip(&table.paths) {
            let values = column.as_materialized_series();
            let values = if are_all { values.clone() } else { take(values, rows)? };
            let position = self.admit(&values, path);
            columns.resize(columns.len().max(position + 1), None);
            columns[position] = Some(values);
        }
        Ok(columns)
    }

    /// Returns the frame that storing these columns and decoding them again would give, without
    /// doing either.
    pub fn as_decoded(&self, columns: &[Option<Series>], rows: usize) -> Result<DataFrame> {
        let decoded = |(at, heading): (usize, &Heading)| {
            let values = match (columns.get(at).and_then(Option::as_ref), &heading.data_type) {
                (Some(values), DataType::String) if values.dtype().is_string() => values.rechunk(),
                (Some(values), data_type) => {
                    from_json(&Vec::from_iter(as_json(values)?.iter()), data_type)?
                }
                (None, data_type) => from_json(&vec![None; rows], data_type)?,
            };
            Ok(values.with_name(heading.name.as_str().into()).into_column())
        };
        let columns = self.headings.par_iter().enumerate().map(decoded).collect::<Result<_>>()?;
        Ok(DataFrame::new(rows, columns)?)
    }

    /// Makes a schema for decoding rows that were encoded from columns like these.
    pub fn of_columns(columns: &[Column]) -> Self {
        let heading = |column: &Column| Heading {
            name: column.name().to_string(),
            path: vec![column.name().to_string()],
            is_filled: true,
            data_type: column.dtype().clone(),
        };
        Self { headings: columns.iter().map(heading).collect(), ..Self::default() }
    }

    /// Adds the columns that only a `later` schema has, marked as empty.
    pub fn keep_columns_of(&mut self, later: &Self) {
        let added = later.headings.iter().skip(self.headings.len());
        self.headings.extend(added.map(|heading| Heading { is_filled: false, ..heading.clone() }));
    }

    fn admit(&mut self, values: &Series, path: &[String]) -> usize {
        let name = values.name().to_lowercase();
        let position = self
            .names()
            .position(|known| known.to_lowercase() == name)
            .unwrap_or(self.headings.len());
        let data_type = values.dtype().clone();
        let is_filled = values.null_count() < values.len();
        match self.headings.get_mut(position) {
            None => self.headings.push(Heading {
                name: values.name().to_string(),
                path: path.into(),
                is_filled,
                data_type,
            }),
            Some(known) if is_filled => {
                known.data_type =
                    if known.is_filled { widened(&known.data_type, &data_type) } else { data_type };
                known.is_filled = true;
            }
            Some(_) => {}
        }
        position
    }

    /// Decodes JSON lists into a table of the `wanted` columns. It has one source, whose ids are
    /// row numbers.
    pub fn decode(&self, rows: &[&str], wanted: impl Fn(&str) -> bool) -> Result<Table> {
        let decoder = self.decoder(wanted);
        let parts =
            rows.par_chunks(Decoder::AT_ONCE).map(|rows| decoder.split(rows.iter().copied()));
        decoder.join(&parts.collect::<Result<Vec<_>>>()?, &Vec::from_iter(0..rows.len() as u32))
    }

    /// Returns a decoder of the `wanted` columns, for a caller whose rows come a few at a time.
    pub fn decoder(&self, wanted: impl Fn(&str) -> bool) -> Decoder<'_> {
        Decoder::new(
            self.headings.iter().enumerate().filter(|(_, heading)| wanted(&heading.name)).collect(),
        )
    }

    /// Gives a decoded table its real sources and ids.
    pub fn name(&self, table: &mut Table, sources: Vec<Source>, ids: Texts) {
        let mut by_name: Vec<&Source> = sources.iter().collect();
        by_name.sort_by_key(|source| &source.name);
        let in_order =
            |source: &Source| crate::io::table::identity::ids::sorted(&ids, source.rows.clone());
        table.order = by_name.into_iter().flat_map(in_order).map(RecordId).collect();
        table.ids = self.typed_ids(ids);
        table.sources = sources;
    }

    /// Converts ids to integers if every batch has had integer ids, and else leaves them as text.
    pub fn typed_ids(&self, ids: Texts) -> Series {
        from_texts(ids, if self.id_type.is_integer() { &self.id_type } else { &DataType::String })
    }

    /// Returns the name and the value of each filled column in one record's JSON list.
    pub fn values(&self, row: &str) -> Result<Vec<(String, String)>> {
        let filled = self
            .names()
            .zip(items_of(row)?)
            .filter_map(|(name, value)| Some((name.into(), unquoted(value?).into())));
        Ok(filled.filter(|(_, value): &(String, String)| !value.is_empty()).collect())
    }
}
