//! Turns a store's records, which are JSON lists, back into a table. It works on a few thousand
//! rows at a time, so that threads can decode while more are read.

use polars::prelude::*;
use polars_arrow::array::MutableBinaryViewArray;
use rayon::prelude::*;

use super::heading::Heading;
use crate::Result;
use crate::base::ids::RecordId;
use crate::io::table::column::typed::{from_json, from_texts, items_of, unquoted};
use crate::io::table::{Source, Table, Texts, take};

pub(crate) struct Decoder<'a> {
    /// The columns to decode, each with its position in a record's JSON list.
    headings: Vec<(usize, &'a Heading)>,
}

/// Some decoded rows, as one column of text for each heading.
pub(crate) struct Part(Vec<Series>);

impl<'a> Decoder<'a> {
    /// How many rows one parallel task decodes.
    pub const AT_ONCE: usize = 4096;

    pub(super) fn new(headings: Vec<(usize, &'a Heading)>) -> Self {
        Self { headings }
    }

    pub fn split<'r>(&self, rows: impl ExactSizeIterator<Item = &'r str>) -> Result<Part> {
        let empty = |_| MutableBinaryViewArray::<str>::with_capacity(rows.len());
        let mut columns = Vec::from_iter(self.headings.iter().map(empty));
        let mut values = Vec::new();
        for row in rows {
            values.clear();
            values.extend(items_of(row)?);
            for (column, (at, heading)) in columns.iter_mut().zip(&self.headings) {
                match values.get(*at).copied().flatten() {
                    Some(value) if !heading.data_type.is_nested() => {
                        column.push_value(unquoted(value))
                    }
                    value => column.push(value),
                }
            }
        }
        let series = |column| Texts::from(column).into_series(PlSmallStr::EMPTY);
        Ok(Part(columns.into_iter().map(series).collect()))
    }

    /// Joins decoded parts into a table with one source, whose ids are row numbers. `order` gives
    /// each table row's position among all the parts' rows.
    pub fn join(&self, parts: &[Part], order: &[u32]) -> Result<Table> {
        let (height, is_in_order) = (order.len(), order.is_sorted());
        let join = |(at, (_, heading)): (usize, &(usize, &Heading))| {
            let mut whole = Series::new_empty(PlSmallStr::EMPTY, &DataType::String);
            parts.iter().try_for_each(|part| whole.append(&part.0[at]).map(drop))?;
            let whole = if is_in_order { whole } else { take(&whole.rechunk(), order)? };
            let values = match (Texts::of(&whole)?, &heading.data_type) {
                (texts, nested) if nested.is_nested() => {
                    from_json(&texts.iter().collect::<Vec<_>>(), nested)?
                }
                (texts, plain) => from_texts(texts, plain),
            };
            Ok(values.with_name(heading.name.as_str().into()).into_column())
        };
        let columns = self.headings.par_iter().enumerate().map(join).collect::<Result<_>>()?;
        Ok(Table {
            frame: DataFrame::new(height, columns)?,
            paths: self.headings.iter().map(|(_, heading)| heading.path.clone()).collect(),
            sources: vec![Source { name: String::new(), rows: 0..height }],
            ids: Int64Chunked::from_vec("id".into(), (1..=height as i64).collect()).into_series(),
            order: RecordId::all(height).collect(),
            ..Table::default()
        })
    }
}
