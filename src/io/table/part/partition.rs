//! Makes a table of one Spark worker's share of an input that no machine holds whole.

use polars::prelude::DataFrame;

use crate::Result;
use crate::config::InputOptions;
use crate::io::table::flatten::Flat;
use crate::io::table::flatten::renames::Renames;
use crate::io::table::identity::ids::{self, Ids};
use crate::io::table::{Table, Texts};

const SOURCE: &str = "frame";

fn flat(frame: &DataFrame, options: &InputOptions) -> Result<Flat> {
    let mut flat = Flat::of_frame(frame)?;
    Renames::new(options, [SOURCE])?.apply(SOURCE, &mut flat, None).map(|()| flat)
}

/// Narrows a model's renamings to those that this input's columns need.
pub(crate) fn adopt_renames(frame: &DataFrame, options: &mut InputOptions) -> Result<()> {
    let mut taken = flat(frame, options)?.notes.renames;
    let columns = Flat::of_frame(frame)?;
    taken.values_mut().for_each(|names| names.retain(|old, _| columns.positions(old).is_ok()));
    options.adopt(&taken, &Default::default());
    Ok(())
}

/// Returns the path at which a flat column is nested in a frame.
pub(crate) fn path_of(
    column: &str,
    frame: &DataFrame,
    options: &InputOptions,
) -> Result<Vec<String>> {
    let position = flat(frame, options)?.position(column)?;
    Ok(Flat::of_frame(frame)?.leaves.swap_remove(position).path)
}

impl Table {
    /// Makes a table of a partition's rows. Without `id_columns`, the ids are the rows' `numbers`
    /// in the whole input.
    pub fn of_partition(
        frame: &DataFrame,
        options: &InputOptions,
        id_columns: &[String],
        numbers: &[i64],
    ) -> Result<Self> {
        let flat = flat(frame, options)?;
        let ids = if id_columns.is_empty() {
            Ids::row_numbers(numbers.into())
        } else {
            ids::find(&flat, id_columns)?
        };
        Self::of_parts(vec![(SOURCE.into(), flat, ids)], Vec::new(), options.date_order)
    }

    /// Returns a key of bytes for each row. Sorting all partitions by these keys gives the whole
    /// input's canonical order.
    pub fn order_keys(&self) -> Result<Vec<Vec<u8>>> {
        let hashes =
            if self.id_columns.is_empty() { ids::hash_rows(&self.frame)? } else { Vec::new() };
        let key = |(row, id): (usize, Option<&str>)| {
            let hash = hashes.get(row).map(|hash| hash.to_be_bytes());
            let id = id.unwrap_or_default();
            hash.into_iter()
                .flatten()
                .chain((id.len() as u32).to_be_bytes())
                .chain(id.bytes())
                .collect()
        };
        Ok(Texts::of(&self.ids)?.iter().enumerate().map(key).collect())
    }
}
