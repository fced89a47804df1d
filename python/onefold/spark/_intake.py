"""The first stage on Spark: numbers the records, checks their ids, and infers the config from samples."""

import math
import string
from dataclasses import dataclass

import pyarrow as pa
from pyspark.errors import PySparkTypeError
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

from onefold._native import Frame, Plan
from onefold.errors import InputError
from onefold.spark._numbering import in_order
from onefold.spark._steps import arrow_schema

SAMPLE_SIZE = 30_000
"""About how many records the driver reads. An input no larger gets the config that one machine infers."""


def columns_of(rows: DataFrame) -> Frame:
    """Returns an empty frame with the columns of `rows`."""
    try:
        return Frame(arrow_schema(rows.schema).empty_table())
    except PySparkTypeError:
        for column in rows.schema:
            _require_arrow(column)
        raise


def _require_arrow(column: StructField) -> None:
    try:
        arrow_schema(StructType([column]))
    except PySparkTypeError:
        cause = f"column `{column.name}` is {column.dataType.simpleString()}, which Arrow lacks"
        raise InputError(f"{cause}\n  help: cast it to a string, or drop it") from None


@dataclass(frozen=True)
class Records:
    rows: DataFrame
    """Each `record` with its `number`, from 1."""
    count: int
    id_paths: list[list[str]]
    """The path of each id column within a record. The list is empty where ids are row numbers."""

    def sample(self, key: Column | None = None) -> pa.Table:
        """Draws records by the hash of `key`, or of their id, so records with one key are drawn together.

        The sample is capped, in case a few keys are very common.
        """
        identity = F.to_json(F.struct(*_values(self.id_paths)) if self.id_paths else F.col("record"))
        key = identity if key is None else key
        stride = F.lit(math.ceil(self.count / SAMPLE_SIZE) or 1)
        drawn = self.rows.where(key.isNotNull() & (F.pmod(F.xxhash64(key), stride) == 0))
        return drawn.orderBy(F.xxhash64(identity)).limit(2 * SAMPLE_SIZE).toArrow()


def take_in(df: DataFrame, plan: Plan) -> Records:
    paths = plan.id_paths(columns_of(df))
    rows, count = in_order(df.select(F.struct("*").alias("record")), "number", start=1)
    flaw = _flaw(rows, paths) if paths else "there is no `id` column"
    if flaw and plan.needs_ids():
        raise InputError(
            f"{flaw}\n  help: mend those rows, or name columns that together tell every record apart"
        )
    if flaw:
        plan.use_row_numbers(flaw)
    return Records(rows, count, [] if flaw else paths)


def complete(plan: Plan, records: Records, sample: pa.Table) -> None:
    """Infers the parts of the plan's config that the user left out."""
    any_records = namesakes = Frame(sample)
    if records.count > SAMPLE_SIZE and (subject := plan.subject(any_records)):
        namesakes = Frame(records.sample(_start(_values([subject])[0])))
    plan.complete(any_records, namesakes, records.count)


def _values(paths: list[list[str]]) -> list[Column]:
    def field_at(path: list[str]) -> Column:
        return field_at(path[:-1]).getField(path[-1]) if path else F.col("record")

    return [field_at(path).cast("string").alias(f"part{position}") for position, path in enumerate(paths)]


def _start(name: Column) -> Column:
    """Returns a name's first letters in lower case, as a key that samples records of one name together.

    `translate` is used because Spark's `lower` takes seconds to load its tables.
    """
    return F.translate(name.substr(1, 8), string.ascii_uppercase, string.ascii_lowercase)


def _flaw(records: DataFrame, paths: list[list[str]]) -> str | None:
    """Describes the first blank or repeated id in the columns at `paths`, or returns None if all is well."""
    ids = records.groupBy(*_values(paths)).agg(F.min("number"), F.max("number"))
    *parts, first, last = (ids[position] for position in range(len(paths) + 2))
    blanks = [part.isNull() | part.rlike(r"^(?U)\s*$") for part in parts]
    flawed = ids.where((first < last) | F.array_max(F.array(*blanks))).orderBy(first).head()
    if flawed is None:
        return None
    *values, first_row, last_row = flawed
    names = ["_".join(path) for path in paths]
    for name, value in zip(names, values, strict=True):
        if not (value or "").strip():
            return f"`{name}` is empty in row {first_row}"
    return f'`{"` + `".join(names)}` is "{"|".join(values)}" in rows {first_row} and {last_row}'
