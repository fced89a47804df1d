//! Keeps the Parquet types that Polars has no equal of, from the input to the output.
//!
//! Polars reads a map as a list of structs, a UUID as plain bytes, JSON as text, and every time of
//! day as nanoseconds. A user's `UUID` column should still be a `UUID` column in the results, so
//! the reader notes each column's stored type, and the writer converts the values back to it.

use polars_arrow::array::{
    Array, ArrayRef, BinaryViewArray, FixedSizeBinaryArray, Int32Array, Int64Array, ListArray,
    StructArray,
};
use polars_arrow::datatypes::{ArrowDataType, Field, TimeUnit};
use polars_parquet::parquet::schema::Repetition;
use polars_parquet::parquet::schema::types::{
    GroupConvertedType, GroupLogicalType, ParquetType, PhysicalType, PrimitiveLogicalType,
    PrimitiveType, TimeUnit as StoredUnit,
};

/// How an input stored a column, so that the output can store it the same way.
#[derive(Debug, Clone)]
pub(crate) enum Stored {
    Map,
    Primitive(PrimitiveType),
}

impl Stored {
    /// Lists the maps and the primitive columns in a Parquet schema, each with its path of names
    /// from the root.
    pub(crate) fn in_schema(fields: &[ParquetType], parent: &[String]) -> Vec<(Vec<String>, Self)> {
        let in_field = |field: &ParquetType| {
            let path = [parent, &[field.name().to_owned()]].concat();
            match field {
                ParquetType::PrimitiveType(primitive) => {
                    vec![(path, Self::Primitive(primitive.clone()))]
                }
                ParquetType::GroupType { logical_type: Some(GroupLogicalType::Map), .. }
                | ParquetType::GroupType {
                    converted_type: Some(GroupConvertedType::Map), ..
                } => {
                    vec![(path, Self::Map)]
                }
                ParquetType::GroupType { fields, .. } => Self::in_schema(fields, &path),
            }
        };
        fields.iter().flat_map(in_field).collect()
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Primitive(stored) if stored.physical_type == PhysicalType::ByteArray)
    }

    /// Converts values back to the type that the input stored them as. Returns `None` if they need
    /// no conversion, or if a value would be lost, as when a second input had finer times than the
    /// first.
    pub(crate) fn narrow(&self, values: &dyn Array) -> Option<ArrayRef> {
        let Self::Primitive(stored) = self else {
            return narrow_entries(values.as_any().downcast_ref()?);
        };
        match (values.dtype(), stored.logical_type, stored.physical_type) {
            (ArrowDataType::Time64(_), Some(PrimitiveLogicalType::Time { unit, .. }), _) => {
                narrow_times(values.as_any().downcast_ref()?, unit)
            }
            (ArrowDataType::BinaryView, _, PhysicalType::FixedLenByteArray(size)) => {
                narrow_bytes(values.as_any().downcast_ref()?, size)
            }
            (ArrowDataType::Utf8View, Some(PrimitiveLogicalType::Json), _) => {
                Some(values.to_boxed())
            }
            (ArrowDataType::BinaryView, Some(PrimitiveLogicalType::Json), _) => {
                Some(values.as_any().downcast_ref::<BinaryViewArray>()?.to_utf8view().ok()?.boxed())
            }
            _ => None,
        }
    }

    /// Returns the type to write in the file's schema for values that [`Self::narrow`] converted.
    /// `encoded` is the type that Polars encodes those values as.
    pub(crate) fn declare(&self, encoded: &ParquetType) -> ParquetType {
        let field_info = encoded.get_field_info().clone();
        let Self::Primitive(stored) = self else {
            // Parquet encodes a map exactly as it encodes a list of required key-value structs, so
            // only the schema has to change.
            let members = children(&children(&children(encoded)[0])[0]).to_vec();
            let entries = ParquetType::from_group(
                "key_value".into(),
                Repetition::Repeated,
                None,
                None,
                members,
                None,
            );
            let logical_type = Some(GroupLogicalType::Map);
            let converted_type = Some(GroupConvertedType::Map);
            return ParquetType::GroupType {
                field_info,
                logical_type,
                converted_type,
                fields: vec![entries],
            };
        };
        ParquetType::PrimitiveType(PrimitiveType { field_info, ..stored.clone() })
    }
}

fn children(parent: &ParquetType) -> &[ParquetType] {
    match parent {
        ParquetType::GroupType { fields, .. } => fields,
        ParquetType::PrimitiveType(_) => &[],
    }
}

/// Marks a list's entries and their keys as required, as those of a map must be. Returns `None` if
/// the entries are not pairs, or if an entry or a key is null.
fn narrow_entries(lists: &ListArray<i64>) -> Option<ArrayRef> {
    let entries: &StructArray = lists.values().as_any().downcast_ref()?;
    let ([key, value], [keys, _]) = (entries.fields(), entries.values()) else { return None };
    if entries.has_nulls() || keys.has_nulls() {
        return None;
    }
    let entry =
        ArrowDataType::Struct(vec![Field { is_nullable: false, ..key.clone() }, value.clone()]);
    let entries = StructArray::new(entry.clone(), entries.len(), entries.values().to_vec(), None);
    let list = ArrowDataType::LargeList(Field::new("entries".into(), entry, false).into());
    Some(
        ListArray::new(list, lists.offsets().clone(), entries.boxed(), lists.validity().cloned())
            .boxed(),
    )
}

fn narrow_times(nanoseconds: &Int64Array, unit: StoredUnit) -> Option<ArrayRef> {
    let fits = |step: i64| nanoseconds.non_null_values_iter().all(|time| time % step == 0);
    let counted = |step: i64| nanoseconds.iter().map(move |time| Some(time? / step));
    match unit {
        StoredUnit::Microseconds if fits(1000) => Some(
            Int64Array::from_iter(counted(1000))
                .to(ArrowDataType::Time64(TimeUnit::Microsecond))
                .boxed(),
        ),
        StoredUnit::Milliseconds if fits(1_000_000) => {
            let times: Int32Array = counted(1_000_000).map(|time| Some(time? as i32)).collect();
            Some(times.to(ArrowDataType::Time32(TimeUnit::Millisecond)).boxed())
        }
        _ => None,
    }
}

fn narrow_bytes(values: &BinaryViewArray, size: usize) -> Option<ArrayRef> {
    FixedSizeBinaryArray::try_from_iter(values.iter(), size).ok().map(|values| values.boxed())
}
