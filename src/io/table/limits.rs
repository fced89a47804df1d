//! Limits on the size of input. They lie far above real data, and a file past them is refused at
//! once, where reading on could take hours.

use polars::prelude::Series;
use polars_arrow::array::{
    Array, BinaryViewArray, FixedSizeListArray, ListArray, StructArray, Utf8ViewArray,
};

use crate::{Error, Result};

const MOST_BYTES: usize = 16 << 20;
const MOST_DEPTH: usize = 64;
const MOST_COLUMNS: usize = 5000;

pub(super) fn check_length(bytes: usize) -> Result<()> {
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    let error = Error::input(format!("a value is longer than {} MiB", MOST_BYTES >> 20));
    Err(error.mend("shorten it, or leave its column out"))
}

/// Finds the first row with a value or a list item that is too long, and returns it with the error.
pub(super) fn first_too_long(values: &Series) -> Option<(usize, Error)> {
    let mut start = 0;
    for chunk in values.chunks() {
        if let Some((row, error)) = first_in(chunk.as_ref()) {
            return Some((start + row, error));
        }
        start += chunk.len();
    }
    None
}

fn first_in(values: &dyn Array) -> Option<(usize, Error)> {
    let values = values.as_any();
    if let Some(lists) = values.downcast_ref::<ListArray<i64>>() {
        // A slice of a list array still holds the items of the rows outside it, so those are cut
        // off.
        let offsets = lists.offsets();
        let first = *offsets.first() as usize;
        let (item, error) =
            first_in(lists.values().sliced(first, offsets.range() as usize).as_ref())?;
        Some((offsets.partition_point(|&start| start as usize <= first + item) - 1, error))
    } else if let Some(lists) = values.downcast_ref::<FixedSizeListArray>() {
        first_in(lists.values().as_ref()).map(|(item, error)| (item / lists.size(), error))
    } else if let Some(structs) = values.downcast_ref::<StructArray>() {
        structs
            .values()
            .iter()
            .filter_map(|member| first_in(member.as_ref()))
            .min_by_key(|(row, _)| *row)
    } else {
        let texts = values.downcast_ref::<Utf8ViewArray>().map(Utf8ViewArray::views);
        let views =
            texts.or(values.downcast_ref::<BinaryViewArray>().map(BinaryViewArray::views))?;
        let row = views.iter().position(|view| view.length as usize > MOST_BYTES)?;
        check_length(views[row].length as usize).err().map(|error| (row, error))
    }
}

pub(super) fn check_depth(depth: usize) -> Result<()> {
    if depth <= MOST_DEPTH {
        return Ok(());
    }
    let error = Error::input(format!("values are nested more than {MOST_DEPTH} deep"));
    Err(error.mend("flatten or drop the deepest part"))
}

pub(super) fn check_columns(columns: usize) -> Result<()> {
    if columns <= MOST_COLUMNS {
        return Ok(());
    }
    let error = Error::input(format!("there are more than {MOST_COLUMNS} columns"));
    Err(error.mend("leave some out; if keys hold data, such as ids, move that into values"))
}
