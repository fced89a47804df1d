//! Rewrites the older ways of declaring lists and maps in a Parquet schema as the standard way.
//!
//! Hive, Avro, Protocol Buffers and Spark's legacy mode still write the older forms, and Polars
//! misreads which of their values are null. A rewriting keeps the repetition and definition levels
//! of every leaf, so the pages decode unchanged. The rules come from Parquet's `LogicalTypes.md`.

use polars_parquet::parquet::schema::Repetition;
use polars_parquet::parquet::schema::types::{
    FieldInfo, GroupConvertedType, GroupLogicalType, ParquetType, PrimitiveType,
};

/// Returns a field with every list and map in it declared as a standard three-level list.
pub(super) fn standard(field: &ParquetType) -> ParquetType {
    let info = field.get_field_info();
    if info.repetition == Repetition::Repeated {
        let list_info = FieldInfo { repetition: Repetition::Required, ..info.clone() };
        return list(list_info, standard(&required(field)));
    }
    let ParquetType::GroupType { logical_type, converted_type, fields, .. } = field else {
        return field.clone();
    };
    let is_list = *logical_type == Some(GroupLogicalType::List)
        || *converted_type == Some(GroupConvertedType::List);
    let is_map = !is_list && (logical_type.is_some() || converted_type.is_some());
    match &fields[..] {
        [item]
            if item.get_field_info().repetition == Repetition::Repeated && (is_list || is_map) =>
        {
            let wrapped = wrapped_element(item, &info.name).filter(|_| is_list);
            list(info.clone(), wrapped.map_or_else(|| standard(&required(item)), standard))
        }
        _ => group(info.clone(), None, fields.iter().map(standard).collect()),
    }
}

/// Returns the element inside a list's repeated group `item`. Returns `None` for the older
/// two-level forms, in which `item` is itself the element.
fn wrapped_element<'a>(item: &'a ParquetType, list_name: &str) -> Option<&'a ParquetType> {
    let ParquetType::GroupType { fields, .. } = item else { return None };
    let [element] = &fields[..] else { return None };
    let is_element_itself = item.name() == "array"
        || item.name().strip_suffix("_tuple") == Some(list_name)
        || element.get_field_info().repetition == Repetition::Repeated;
    (!is_element_itself).then_some(element)
}

fn required(field: &ParquetType) -> ParquetType {
    let mut field = field.clone();
    let (ParquetType::PrimitiveType(PrimitiveType { field_info, .. })
    | ParquetType::GroupType { field_info, .. }) = &mut field;
    field_info.repetition = Repetition::Required;
    field
}

fn list(info: FieldInfo, element: ParquetType) -> ParquetType {
    let repeated = FieldInfo { name: "list".into(), repetition: Repetition::Repeated, id: None };
    group(info, Some(GroupLogicalType::List), vec![group(repeated, None, vec![element])])
}

fn group(
    field_info: FieldInfo,
    logical_type: Option<GroupLogicalType>,
    fields: Vec<ParquetType>,
) -> ParquetType {
    ParquetType::GroupType { field_info, logical_type, converted_type: None, fields }
}

#[cfg(test)]
mod tests {
    use polars_arrow::datatypes::{ArrowDataType, Field};
    use polars_parquet::parquet::schema::io_message::from_message;
    use polars_parquet::read::schema::parquet_to_arrow_schema;

    use super::*;

    /// Spells a field's nesting, with `[]` for a list, `{}` for a struct, `n` for a number and `?`
    /// for a nullable value.
    fn shape(field: &Field) -> String {
        let shape = match &field.dtype {
            ArrowDataType::LargeList(item) => format!("[{}]", shape(item)),
            ArrowDataType::Struct(members) => {
                format!("{{{}}}", Vec::from_iter(members.iter().map(shape)).join(" "))
            }
            _ => "n".into(),
        };
        shape + if field.is_nullable { "?" } else { "" }
    }

    #[test]
    fn each_old_form_has_the_shape_that_the_specification_gives_it() {
        for (declared, expected) in [
            ("repeated int32 a;", "[n]"),
            ("repeated group a { required int32 b; optional int32 c; }", "[{n n?}]"),
            ("optional group a (LIST) { repeated int32 b; }", "[n]?"),
            ("optional group a (LIST) { repeated group array { required int32 b; } }", "[{n}]?"),
            ("optional group a (LIST) { repeated group a_tuple { required int32 b; } }", "[{n}]?"),
            ("optional group a (LIST) { repeated group bag { optional int32 array; } }", "[n?]?"),
            (
                "required group a (LIST) { repeated group array (LIST) { repeated int32 array; } }",
                "[[n]]",
            ),
            ("optional group a (MAP) { repeated group map { required int32 key; } }", "[{n}]?"),
            ("optional group a { repeated int32 b; }", "{[n]}?"),
        ] {
            let root = from_message(&format!("message root {{ {declared} }}")).unwrap();
            let ParquetType::GroupType { fields, .. } = root else { panic!("a root is a group") };
            let schema = parquet_to_arrow_schema(&[standard(&fields[0])]);
            assert_eq!(shape(schema.get_at_index(0).unwrap().1), expected, "{declared}");
        }
    }
}
