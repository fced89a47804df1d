//! Stacks several flat tables into one, matching their columns by name in any letter case.

use std::ops::Range;

use indexmap::IndexMap;
use polars::prelude::*;
use polars_arrow::offset::Offsets;
use rayon::prelude::*;

use super::{Flat, Leaf};
use crate::Result;
use crate::io::table::column::text::Texts;
use crate::io::table::limits;
use crate::io::table::notes::Notes;

pub(crate) fn stack(parts: Vec<Flat>) -> Result<Flat> {
    let heights: Vec<usize> = parts.iter().map(|part| part.height).collect();
    let mut columns: IndexMap<String, Vec<(usize, Leaf)>> = IndexMap::new();
    let mut notes = Notes::default();
    let mut starts = vec![0];
    for (number, mut part) in parts.into_iter().enumerate() {
        let start = starts[number];
        starts.push(start + part.height);
        let shifted = |rows: Range<usize>| start + rows.start..start + rows.end;
        let absences = part.notes.absences.drain(..);
        notes.absences.extend(absences.map(|(name, rows)| (name, shifted(rows))));
        notes
            .origins
            .extend(part.notes.origins.drain(..).map(|(file, rows)| (file, shifted(rows))));
        for leaf in part.leaves {
            columns.entry(leaf.name.to_lowercase()).or_default().push((number, leaf));
        }
        limits::check_columns(columns.len())?;
        notes.absorb(part.notes);
    }
    for (name, pieces) in &columns {
        let has = |part: &usize| pieces.binary_search_by_key(part, |&(number, _)| number).is_ok();
        let lacking = (0..heights.len()).filter(|part| !has(part));
        notes.absences.extend(lacking.map(|part| (name.clone(), starts[part]..starts[part + 1])));
        let mut types = pieces
            .iter()
            .map(|(_, leaf)| leaf.values.dtype())
            .filter(|data_type| !data_type.is_string() && !data_type.is_null());
        let Some(first) = types.next() else { continue };
        let other = types.find(|other| common_type(first, other).is_string());
        notes
            .clashes
            .extend(other.map(|other| (pieces[0].1.name.clone(), [first.clone(), other.clone()])));
    }
    let stack_one = |pieces: Vec<(usize, Leaf)>| {
        let name = pieces[0].1.name.clone();
        let path = pieces[0].1.path.clone();
        let absent = |&height| Series::new_null(PlSmallStr::EMPTY, height);
        let mut all: Vec<Series> = heights.iter().map(absent).collect();
        pieces.into_iter().for_each(|(number, leaf)| all[number] = leaf.values);
        Ok(Leaf { name, path, values: concatenate(all)? })
    };
    let columns: Vec<_> = columns.into_values().collect();
    let leaves = columns.into_par_iter().map(stack_one).collect::<Result<_>>()?;
    Ok(Flat { height: heights.iter().sum(), leaves, notes })
}

/// Joins pieces of a column end to end, in a type that holds them all.
pub(crate) fn concatenate(pieces: Vec<Series>) -> Result<Series> {
    let common =
        pieces.iter().fold(DataType::Null, |so_far, piece| common_type(&so_far, piece.dtype()));
    let mut whole = Series::new_empty(PlSmallStr::EMPTY, &common);
    for piece in pieces {
        whole.append_owned(conform(piece, &common)?)?;
    }
    Ok(whole)
}

/// Returns a type that can hold the values of two types. Text is the last resort, because it loses
/// no value.
pub(crate) fn common_type(a: &DataType, b: &DataType) -> DataType {
    use DataType::{Float64, Int64, List, Null, String, Struct, UInt64};
    let fits_i64 = |t: &DataType| t.is_integer() && !matches!(t, UInt64 | DataType::Int128);
    match (a, b) {
        _ if a == b => a.clone(),
        (Null, other) | (other, Null) => other.clone(),
        _ if fits_i64(a) && fits_i64(b) => Int64,
        _ if a.is_float() && b.is_float() => Float64,
        (List(a), List(b)) => List(common_type(a, b).into()),
        (List(item), single) | (single, List(item)) => List(common_type(item, single).into()),
        (Struct(a), Struct(b)) => {
            let mut members: IndexMap<PlSmallStr, DataType> = IndexMap::new();
            for member in a.iter().chain(b) {
                let known = members.entry(member.name.clone()).or_insert(Null);
                *known = common_type(known, &member.dtype);
            }
            Struct(members.into_iter().map(|(name, dtype)| Field::new(name, dtype)).collect())
        }
        _ => String,
    }
}

fn conform(values: Series, target: &DataType) -> Result<Series> {
    let name = values.name().clone();
    Ok(match (values.dtype(), target) {
        (given, _) if given == target => values,
        (DataType::Null, _) => Series::full_null(name, values.len(), target),
        (DataType::List(_), DataType::List(item)) => {
            let lists = values.list()?.rechunk();
            let items = conform(lists.get_inner(), item)?;
            lists.with_inner_values(&items).into_series()
        }
        (_, DataType::List(item)) => {
            let present = values.is_not_null();
            let lengths: Vec<_> =
                present.iter().map(|is| (is == Some(true)).then_some(1)).collect();
            lists_of(&conform(values.drop_nulls(), item)?, &lengths)?.with_name(name)
        }
        (DataType::Struct(_), DataType::Struct(wanted)) => {
            let structs = values.struct_()?;
            let member = |field: &Field| {
                let absent = |_| Series::new_null(field.name.clone(), values.len());
                conform(structs.field_by_name(&field.name).unwrap_or_else(absent), &field.dtype)
            };
            let members: Vec<Series> = wanted.iter().map(member).collect::<Result<_>>()?;
            let conformed = StructChunked::from_series(name, values.len(), members.iter())?;
            conformed.with_outer_validity(structs.rechunk_validity()).into_series()
        }
        (_, DataType::String) => Texts::of(&values)?.into_series(name),
        _ => values.strict_cast(target)?,
    })
}

/// Cuts a column of items into lists of the given lengths. A length of `None` makes a null.
pub(crate) fn lists_of(items: &Series, lengths: &[Option<usize>]) -> Result<Series> {
    let offsets = Offsets::<i64>::try_from_lengths(lengths.iter().map(|n| n.unwrap_or(0)))?;
    let validity = lengths.iter().map(Option::is_some).collect();
    let items = items.rechunk().to_arrow(0, CompatLevel::newest());
    let data_type = LargeListArray::default_datatype(items.dtype().clone());
    let lists = LargeListArray::try_new(data_type, offsets.into(), items, Some(validity))?;
    Ok(Series::from_arrow(PlSmallStr::EMPTY, lists.boxed())?)
}
