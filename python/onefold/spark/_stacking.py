"""Lets a Spark task, which has only one output, return several tables.

The tables are stacked into one. Each becomes a struct column, which is null in the rows of the others.
"""

from collections.abc import Sequence

import pyarrow as pa
from pyspark.sql import DataFrame

from onefold.spark._session import kept


def stacked(tables: Sequence[pa.Table], schema: pa.Schema) -> pa.Table:
    def rows_of(table: pa.Table, field: pa.Field) -> pa.Table:
        structs = table.cast(pa.schema(field.type)).to_struct_array()
        columns = [structs if column == field else pa.nulls(len(table), column.type) for column in schema]
        return pa.table(columns, schema=schema)

    parts = (rows_of(table, field) for table, field in zip(tables, schema, strict=True) if len(table))
    return pa.concat_tables([schema.empty_table(), *parts])


def unstacked(rows: DataFrame) -> list[DataFrame]:
    rows = kept(rows)
    return [rows.where(rows[name].isNotNull()).select(f"{name}.*") for name in rows.columns]
