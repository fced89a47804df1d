//! Encodes each row of some columns as the JSON list that a store keeps.
//!
//! Nulls at the end are left out, so a row's list stays the same when the store gains a column.

use polars::prelude::*;
use rayon::prelude::*;

use crate::base::packed::Strings;
use crate::io::table::Texts;
use crate::io::table::write::as_json;
use crate::{Error, Result};

const AT_ONCE: usize = 4096;

/// The rows' JSON lists, in chunks that were encoded in parallel.
pub(crate) struct JsonRows(Vec<Strings>);

enum Cells {
    /// A column of text, which is quoted straight into each row. Most of a table is text, so this
    /// spares a copy of it as JSON.
    Text(Texts),
    Json(Texts),
}

impl JsonRows {
    /// Encodes so many `rows` of the columns. A column that is `None` is null in every row.
    pub fn of(columns: &[Option<&Series>], rows: usize) -> Result<Self> {
        let cells = |values: &Series| match values.dtype() {
            DataType::String => Texts::of(values).map(Cells::Text),
            _ => as_json(values).map(Cells::Json),
        };
        let columns = columns.par_iter().map(|values| values.map(cells).transpose());
        let columns: Vec<Option<Cells>> = columns.collect::<Result<_>>()?;
        let run = |start: usize| {
            let mut lists = Strings::default();
            let mut list = Vec::new();
            for row in start..rows.min(start + AT_ONCE) {
                write_list(&columns, row, &mut list).map_err(Error::internal)?;
                lists.push(str::from_utf8(&list).map_err(Error::internal)?);
            }
            Ok(lists)
        };
        (0..rows).into_par_iter().step_by(AT_ONCE).map(run).collect::<Result<_>>().map(Self)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(Strings::iter)
    }
}

fn write_list(columns: &[Option<Cells>], row: usize, list: &mut Vec<u8>) -> serde_json::Result<()> {
    list.clear();
    list.push(b'[');
    let mut filled = list.len();
    for column in columns {
        let value =
            column.as_ref().and_then(|(Cells::Text(texts) | Cells::Json(texts))| texts.get(row));
        match (column, value) {
            (Some(Cells::Text(_)), Some(text)) => serde_json::to_writer(&mut *list, text)?,
            (_, json) => list.extend_from_slice(json.unwrap_or("null").as_bytes()),
        }
        filled = value.map_or(filled, |_| list.len());
        list.push(b',');
    }
    list.truncate(filled);
    list.push(b']');
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_quoted_and_only_the_last_nulls_are_left_out() {
        let names = Series::new("name".into(), [Some("Orr \"&\" Sons"), None, None]);
        let staff = Series::new("staff".into(), [None, Some(12), None]);
        let rows = JsonRows::of(&[Some(&names), None, Some(&staff)], 3).unwrap();
        assert_eq!(Vec::from_iter(rows.iter()), [r#"["Orr \"&\" Sons"]"#, "[null,null,12]", "[]"]);
    }
}
