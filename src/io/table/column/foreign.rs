//! Takes an Arrow type that Polars lacks, and gives the nearest that it has. The values lie alike
//! in both.

use polars::prelude::{PolarsResult, TimeZone, polars_bail};
use polars_arrow::datatypes::{ArrowDataType, Field};

/// An extension is read as the type that stores it, and an instant in an unknown zone as in UTC.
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
