//! Stand-ins for the Arrow types that Polars lacks. A stand-in has the same layout in memory as the
//! type that it replaces, so no value has to be converted.

use polars::prelude::{PolarsResult, TimeZone, polars_bail};
use polars_arrow::datatypes::{ArrowDataType, Field};

/// Returns a column's field with types that Polars can read. An extension type becomes the type
/// that stores it, and a timestamp in an unknown time zone is read as UTC.
///
/// Fails if the column holds calendar intervals or unions, which have no stand-in.
pub fn readable_field(column: &Field) -> PolarsResult<Field> {
    match readable(column) {
        Some(field) => Ok(field),
        None => {
            polars_bail!(ComputeError: "column `{}` holds calendar intervals or unions", column.name)
        }
    }
}

fn readable(field: &Field) -> Option<Field> {
    use ArrowDataType::*;
    let dtype = match &field.dtype {
        Interval(_) | Union(_) => return None,
        Extension(extension) => {
            return readable(&Field::new(
                field.name.clone(),
                extension.inner.clone(),
                field.is_nullable,
            ));
        }
        Timestamp(unit, zone) if TimeZone::opt_try_new(zone.clone()).is_err() => {
            Timestamp(*unit, Some("UTC".into()))
        }
        Dictionary(key, values, is_sorted) => {
            let values = readable(&Field::new(field.name.clone(), (**values).clone(), true))?;
            Dictionary(*key, values.dtype.into(), *is_sorted)
        }
        List(item) => List(readable(item)?.into()),
        LargeList(item) => LargeList(readable(item)?.into()),
        FixedSizeList(item, size) => FixedSizeList(readable(item)?.into(), *size),
        Map(entry, is_sorted) => Map(readable(entry)?.into(), *is_sorted),
        Struct(members) => Struct(members.iter().map(readable).collect::<Option<_>>()?),
        other => other.clone(),
    };
    Some(Field { dtype, ..field.clone() })
}
