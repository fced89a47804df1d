//! Takes a store's records, and gives JSON lists with the columns that their positions stand for,
//! or the reverse.

use std::io::Cursor;

use polars::prelude::*;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::decoder::Decoder;
use crate::Result;
use crate::base::ids::RecordId;

use crate::io::table::column::typed::{from_json, from_texts, items_of, unquoted};
use crate::io::table::flatten::stack::common_type;
use crate::io::table::write::as_json;
use crate::io::table::{Source, Table, Texts, take};

/// Columns are only ever added at the end, and their types only widen.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Schema {
    headings: Vec<Heading>,
    /// Saved apart, by [`Self::types_as_bytes`].
    #[serde(skip, default = "no_type")]
    id_type: DataType,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Heading {
    pub name: String,
    pub path: Vec<String>,
    /// Until it is, its type is a mere guess.
    is_filled: bool,
    #[serde(skip, default = "no_type")]
    pub data_type: DataType,
}

fn no_type() -> DataType {
    DataType::Null
}

/// Stored values are text, so a type can also grow finer.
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

    /// The name and the nesting of each column that has ever had a value.
    pub fn filled_columns(&self) -> impl Iterator<Item = (&str, &[String])> {
        let filled = self.headings.iter().filter(|heading| heading.is_filled);
        filled.map(|heading| (heading.name.as_str(), &heading.path[..]))
    }

    /// As an Arrow file without rows, since Polars promises no other form for its types.
    pub fn types_as_bytes(&self) -> Result<Vec<u8>> {
        let types = self.headings.iter().map(|heading| &heading.data_type).chain([&self.id_type]);
        let columns =
            types.enumerate().map(|(at, own)| Column::new_empty(at.to_string().into(), own));
        let mut bytes = Vec::new();
        IpcWriter::new(&mut bytes).finish(&mut DataFrame::new(0, columns.collect())?)?;
        Ok(bytes)
    }

    pub fn set_types(&mut self, bytes: &[u8]) -> Option<()> {
        let mut types = IpcReader::new(Cursor::new(bytes)).finish().ok()?.dtypes();
        self.id_type = types.pop().filter(|_| types.len() == self.headings.len())?;
        self.headings.iter_mut().zip(types).for_each(|(heading, own)| heading.data_type = own);
        Some(())
    }

    /// Takes in a table's columns, and gives some of their rows by position among its own.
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

    /// What decoding the rows of such columns would give.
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

    /// For rows that were written from columns like these.
    pub fn of_columns(columns: &[Column]) -> Self {
        let heading = |column: &Column| Heading {
            name: column.name().to_string(),
            path: vec![column.name().to_string()],
            is_filled: true,
            data_type: column.dtype().clone(),
        };
        Self { headings: columns.iter().map(heading).collect(), ..Self::default() }
    }

    /// Adds, as empty, the columns that it came to have later.
    pub fn keep_columns_of(&mut self, later: &Self) {
        let added = later.headings.iter().skip(self.headings.len());
        self.headings.extend(added.map(|own| Heading { is_filled: false, ..own.clone() }));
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

    /// A table of the columns that are `wanted`, in one source whose ids are row numbers.
    pub fn decode(&self, rows: &[&str], wanted: impl Fn(&str) -> bool) -> Result<Table> {
        let decoder = self.decoder(wanted);
        let parts =
            rows.par_chunks(Decoder::AT_ONCE).map(|rows| decoder.split(rows.iter().copied()));
        decoder.join(&parts.collect::<Result<Vec<_>>>()?, &Vec::from_iter(0..rows.len() as u32))
    }

    /// For a caller whose rows come a few at a time.
    pub fn decoder(&self, wanted: impl Fn(&str) -> bool) -> Decoder<'_> {
        Decoder::new(
            self.headings.iter().enumerate().filter(|(_, own)| wanted(&own.name)).collect(),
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

    /// Ids as integers, if every batch has had them so.
    pub fn typed_ids(&self, ids: Texts) -> Series {
        from_texts(ids, if self.id_type.is_integer() { &self.id_type } else { &DataType::String })
    }

    /// One record's filled columns, each with its value.
    pub fn values(&self, row: &str) -> Result<Vec<(String, String)>> {
        let filled = self
            .names()
            .zip(items_of(row)?)
            .filter_map(|(name, value)| Some((name.into(), unquoted(value?).into())));
        Ok(filled.filter(|(_, value): &(String, String)| !value.is_empty()).collect())
    }
}
