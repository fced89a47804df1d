"""A task has one output, so several tables leave it as one: each is a struct column, null in others' rows."""

from collections.abc import Sequence

import pyarrow as pa
from pyspark.sql import DataFrame

from onefold.spark._session import kept


def stacked(tables: Sequence[pa.Table], schema: pa.Schema) -> pa.Table:
    def rows_of(table: pa.Table, own: pa.Field) -> pa.Table:
        structs = table.cast(pa.schema(own.type)).to_struct_array()
        columns = [structs if column == own else pa.nulls(len(table), column.type) for column in schema]
        return pa.table(columns, schema=schema)

    parts = (rows_of(table, own) for table, own in zip(tables, schema, strict=True) if len(table))
    return pa.concat_tables([schema.empty_table(), *parts])


def unstacked(rows: DataFrame) -> list[DataFrame]:
    rows = kept(rows)
    return [rows.where(rows[name].isNotNull()).select(f"{name}.*") for name in rows.columns]
