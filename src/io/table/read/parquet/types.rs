//! Chooses the type that each Parquet column is decoded as.
//!
//! Polars would misread or refuse some values: INT96 timestamps outside the years 1677 to 2262,
//! decimals wider than 128 bits, and the time 24:00:00. Columns of those types are decoded as raw
//! bytes or integers, and converted here.

use polars::prelude::*;
use polars_arrow::datatypes::{ArrowDataType, Field as ArrowField};
use polars_parquet::parquet::schema::types::PrimitiveType;
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{
    FileMetadata, PhysicalType, PrimitiveConvertedType as Converted,
    PrimitiveLogicalType as Logical, infer_schema,
};

use super::{FORMAT, lists};
use crate::io::table::column::calendar;
use crate::io::table::read::damage::guarded;
use crate::io::table::{Texts, readable_field};
use crate::{Error, Result};

/// The most digits that a Polars decimal holds.
const MOST_DIGITS: usize = 38;
const INT96_BYTES: usize = 12;

/// How one of the file's columns is read.
pub(super) struct Decoding {
    /// The name and the type that Polars' decoder is asked to produce.
    pub field: ArrowField,
    /// The stored type of each primitive inside the column, as the decoder is told it. An INT96 is
    /// passed off as 12 plain bytes.
    pub leaves: Vec<PrimitiveType>,
    /// The type that the file declares for the column.
    stated: ArrowDataType,
}

impl Decoding {
    pub fn of_columns(footer: &FileMetadata) -> Result<Vec<Self>> {
        let schema = guarded(FORMAT, || schema_of(footer))?;
        let mut leaves: PlHashMap<&str, Vec<PrimitiveType>> = PlHashMap::new();
        for leaf in footer.schema().columns() {
            leaves
                .entry(&leaf.path_in_schema[0])
                .or_default()
                .push(leaf.descriptor.primitive_type.clone());
        }
        let of_column = |field: &ArrowField| {
            let mut field = readable_field(field).map_err(|error| {
                Error::input(error).mend("export that column as text, or leave it out")
            })?;
            let stated = field.dtype.clone();
            let mut leaves = leaves.remove(field.name.as_str()).unwrap_or_default();
            choose(&mut field.dtype, &mut leaves.iter_mut());
            Ok(Self { field, leaves, stated })
        };
        schema.iter_values().map(of_column).collect()
    }

    /// Converts what the decoder produced to the type that the file declares. Also returns a
    /// warning if any values had to be rounded.
    pub fn finish(&self, decoded: Series) -> PolarsResult<(Series, Option<String>)> {
        if self.stated == self.field.dtype {
            return Ok((decoded, None));
        }
        let mut warning = None;
        Ok((from_stored(decoded, &self.stated, &mut warning)?, warning))
    }
}

/// Returns the Arrow types of a file's columns.
///
/// Arrow's writers embed a second schema, which adds time zones and dictionary types. A program
/// that rewrites a file may copy that schema over unchanged, so it is trusted only for columns
/// whose nesting agrees with the Parquet schema.
fn schema_of(footer: &FileMetadata) -> PolarsResult<ArrowSchema> {
    let mut schema = parquet_to_arrow_schema(&Vec::from_iter(
        footer.schema().fields().iter().map(lists::standard),
    ));
    let stated = infer_schema(footer)?;
    if footer.key_value_metadata().iter().flatten().any(|entry| entry.key == "ARROW:schema") {
        for field in schema.iter_values_mut() {
            if let Some(stated) =
                stated.get(&field.name).filter(|stated| levels(stated) == levels(field))
            {
                *field = stated.clone();
            }
        }
    }
    Ok(schema)
}

/// Returns the greatest definition level of each primitive in a field: the number of lists and
/// nullable values on the way down to it. Two types can share pages only if their levels agree.
fn levels(field: &ArrowField) -> Vec<usize> {
    use ArrowDataType::*;
    let (below, list_level) = match field.dtype.to_storage() {
        List(item) | LargeList(item) | FixedSizeList(item, _) | Map(item, _) => (levels(item), 1),
        Struct(members) if !members.is_empty() => (members.iter().flat_map(levels).collect(), 0),
        _ => (vec![0], 0),
    };
    below.into_iter().map(|level| level + list_level + usize::from(field.is_nullable)).collect()
}

/// Replaces each primitive inside `dtype` with the type that it should be decoded as. `leaves`
/// yields the stored types of those primitives, in order.
fn choose<'a>(dtype: &mut ArrowDataType, leaves: &mut impl Iterator<Item = &'a mut PrimitiveType>) {
    use ArrowDataType::*;
    match dtype {
        List(item) | LargeList(item) | FixedSizeList(item, _) | Map(item, _) => {
            choose(&mut item.dtype, leaves)
        }
        Struct(members) if !members.is_empty() => {
            members.iter_mut().for_each(|member| choose(&mut member.dtype, leaves));
        }
        _ => leaves.next().into_iter().for_each(|leaf| choose_leaf(dtype, leaf)),
    }
}

fn choose_leaf(dtype: &mut ArrowDataType, leaf: &mut PrimitiveType) {
    use ArrowDataType::*;
    let is_text = matches!(leaf.logical_type, Some(Logical::Enum | Logical::Json))
        || matches!(leaf.converted_type, Some(Converted::Enum | Converted::Json));
    *dtype = match (&*dtype, leaf.physical_type) {
        (Timestamp(..), PhysicalType::Int96) => {
            leaf.physical_type = PhysicalType::FixedLenByteArray(INT96_BYTES);
            FixedSizeBinary(INT96_BYTES)
        }
        (&(Decimal(digits, scale) | Decimal256(digits, scale)), stored) => match stored {
            PhysicalType::FixedLenByteArray(width) if width > size_of::<i128>() => {
                FixedSizeBinary(width)
            }
            PhysicalType::ByteArray if digits > MOST_DIGITS => BinaryView,
            _ => Decimal(digits.min(MOST_DIGITS), scale),
        },
        (Time64(ArrowTimeUnit::Microsecond), PhysicalType::Int64) => Int64,
        (BinaryView, _) if is_text => Utf8View,
        (FixedSizeBinary(2), _) if leaf.logical_type == Some(Logical::Float16) => Float16,
        _ => return,
    };
}

/// Converts the raw bytes or integers in a decoded column, at any depth, to the `stated` type.
fn from_stored(
    values: Series,
    stated: &ArrowDataType,
    warning: &mut Option<String>,
) -> PolarsResult<Series> {
    use ArrowDataType as Stated;
    let name = values.name().clone();
    Ok(match (values.dtype(), stated) {
        (DataType::Binary, Stated::Timestamp(_, zone)) => {
            instants(values.binary()?, TimeZone::opt_try_new(zone.clone())?, warning)
                .with_name(name)
        }
        (
            DataType::Binary,
            &(Stated::Decimal(digits, scale) | Stated::Decimal256(digits, scale)),
        ) => {
            let spelt: Texts =
                values.binary()?.iter().map(|bytes| Some(decimal(bytes?, scale))).collect();
            match digits {
                ..=MOST_DIGITS => {
                    spelt.into_series(name).strict_cast(&DataType::Decimal(digits, scale))?
                }
                _ => spelt.into_series(name),
            }
        }
        (DataType::Int64, Stated::Time64(_)) => times_of_day(values.i64()?).with_name(name),
        (DataType::Struct(_), Stated::Struct(members)) if !members.is_empty() => {
            let decoded = values.struct_()?.fields_as_series().into_iter().zip(members);
            let members =
                decoded.map(|(values, member)| from_stored(values, &member.dtype, warning));
            let members: Vec<Series> = members.collect::<PolarsResult<_>>()?;
            let structs = StructChunked::from_series(name, values.len(), members.iter())?;
            structs.with_outer_validity(values.rechunk_validity()).into_series()
        }
        (
            DataType::List(_),
            Stated::List(item) | Stated::LargeList(item) | Stated::Map(item, _),
        ) => {
            let lists = values.list()?;
            lists
                .with_inner_values(&from_stored(lists.get_inner(), &item.dtype, warning)?)
                .into_series()
        }
        (DataType::Array(item_type, _), Stated::FixedSizeList(item, _)) => {
            let lists = values.cast(&DataType::List(item_type.clone()))?;
            from_stored(lists, &Stated::LargeList(item.clone()), warning)?
        }
        _ => values,
    })
}

/// Converts INT96 timestamps, each of which is a Julian day and the nanoseconds into that day.
///
/// 64 bits of nanoseconds span only the years 1677 to 2262. The result is therefore in
/// microseconds, unless some value has finer digits and every value fits in nanoseconds.
fn instants(
    stored: &BinaryChunked,
    zone: Option<TimeZone>,
    warning: &mut Option<String>,
) -> Series {
    const JULIAN_DAY_OF_1970: i128 = 2_440_588;
    const NANOSECONDS_A_DAY: i128 = 86_400_000_000_000;
    let since_1970 = |bytes: &[u8]| {
        let time = bytes.first_chunk()?;
        let day = bytes.last_chunk()?;
        let days = i128::from(i32::from_le_bytes(*day)) - JULIAN_DAY_OF_1970;
        Some(days * NANOSECONDS_A_DAY + i128::from(i64::from_le_bytes(*time)))
    };
    let nanoseconds =
        || stored.downcast_iter().flat_map(|chunk| chunk.iter()).map(|bytes| since_1970(bytes?));
    let has_finer_digits = nanoseconds().flatten().any(|instant| instant % 1000 != 0);
    let (unit, step) = if has_finer_digits
        && nanoseconds().flatten().all(|instant| i64::try_from(instant).is_ok())
    {
        (TimeUnit::Nanoseconds, 1)
    } else {
        (TimeUnit::Microseconds, 1000)
    };
    if has_finer_digits && step > 1 {
        *warning = Some(
            "its times are cut to microseconds, as some lie outside the years 1677 to 2262".into(),
        );
    }
    // Spark's arithmetic overflows when it writes the last years that it can hold. The cast to
    // `i64` wraps round in the same way, which restores those values.
    let counts = nanoseconds().map(|instant| Some(instant?.div_euclid(step) as i64));
    Int64Chunked::from_iter_options(PlSmallStr::EMPTY, counts)
        .into_datetime(unit, zone)
        .into_series()
}

/// Converts microseconds since midnight to times of day. DuckDB and PostgreSQL allow 24:00:00,
/// which Polars would turn into null, so a column that holds that time becomes text.
fn times_of_day(stored: &Int64Chunked) -> Series {
    let nanoseconds = stored.apply_values(|time| time.saturating_mul(1000));
    let times = nanoseconds.clone().into_time().into_series();
    if times.null_count() == stored.null_count() {
        return times;
    }
    let spelt: Texts = nanoseconds.iter().map(|time| time.map(calendar::time_of_day)).collect();
    spelt.into_series(PlSmallStr::EMPTY)
}

/// Spells a decimal from its unscaled value, in two's complement with the highest byte first.
fn decimal(bytes: &[u8], scale: usize) -> String {
    let is_negative = bytes.first().is_some_and(|&first| first >= 0x80);
    // The decimal digits are built up with the least significant first. The magnitude of a negative
    // number is its bitwise complement plus one.
    let mut digits: Vec<u8> = Vec::new();
    let mut multiply_and_add = |factor: u32, mut carry: u32| {
        for digit in &mut digits {
            let sum = u32::from(*digit) * factor + carry;
            *digit = (sum % 10) as u8;
            carry = sum / 10;
        }
        while carry > 0 {
            digits.push((carry % 10) as u8);
            carry /= 10;
        }
    };
    bytes
        .iter()
        .for_each(|&byte| multiply_and_add(256, u32::from(if is_negative { !byte } else { byte })));
    multiply_and_add(1, is_negative.into());

    digits.resize(digits.len().max(scale + 1), 0);
    let mut spelt: String = digits.iter().rev().map(|digit| char::from(b'0' + digit)).collect();
    if scale > 0 {
        spelt.insert(spelt.len() - scale, '.');
    }
    if is_negative { format!("-{spelt}") } else { spelt }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        #[test]
        fn a_whole_decimal_is_spelt_as_its_integer(number: i128, shift in 0..128_u32) {
            let number = number >> shift;
            prop_assert_eq!(decimal(&number.to_be_bytes(), 0), number.to_string());
        }
    }

    #[test]
    fn a_fraction_keeps_its_zeros() {
        assert_eq!(decimal(&(-50_i32).to_be_bytes(), 3), "-0.050");
        assert_eq!(decimal(&[0], 2), "0.00");
    }
}
