"""Runs the library's steps on Spark. `src/jobs/distributed` says what each reads and sends."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from onefold._frames import ArrowStream
from onefold._native import Frame, Plan
from onefold.spark._session import kept

_MESSAGES = "bucket long, topic string, body binary"


@cache
def arrow_schema(schema: StructType | str) -> pa.Schema:
    """Returns the Arrow types in which Spark sends and expects some columns."""
    return SparkSession.active().createDataFrame([], schema).limit(0).toArrow().schema


def spark_schema(schema: pa.Schema) -> StructType:
    return from_arrow_schema(schema, prefer_timestamp_ntz=True)


def mapped(
    rows: DataFrame, work: Callable[[Frame], ArrowStream], schema: StructType | str, whole: bool = False
) -> DataFrame:
    """Puts each batch of rows, or each `whole` partition, through a function of the library."""
    arrow = arrow_schema(schema)

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        if whole and (batches := list(batches)):
            batches = [pa.Table.from_batches(batches)]
        for batch in batches:
            yield from pa.table(work(Frame(batch))).cast(arrow).to_batches(65_536)

    return rows.mapInArrow(run, schema)


@dataclass(frozen=True)
class Messages:
    """Rows of messages, each row for one bucket and of one topic."""

    frame: DataFrame

    def __getitem__(self, topics: str | tuple[str, ...]) -> "Messages":
        return Messages(
            self.frame.where(F.col("topic").isin(*([topics] if isinstance(topics, str) else topics)))
        )

    def __add__(self, other: "Messages") -> "Messages":
        return Messages(self.frame.union(other.frame))

    def rows(self, topic: str, schema: str) -> DataFrame:
        """Unpacks the messages of a topic into one row each."""
        return mapped(self[topic].frame, partial(Plan.open, topic), schema)

    def sums(self) -> Frame:
        """Adds up the buckets' totals and counts of patterns, and brings them to the driver."""
        sums = (
            self.rows("sum", "name binary, amount long").groupBy("name").agg(F.sum("amount").alias("amount"))
        )
        return Frame(sums.toArrow())


@dataclass(frozen=True)
class Steps:
    plan: Plan

    def run(
        self, step: str, messages: Messages | None = None, rows: DataFrame | None = None, keep: bool = True
    ) -> Messages:
        """Runs a step on every bucket, and returns the messages that it sends.

        Messages that are read more than once need `keep`, or the step would run again for each reading.
        """
        sent = self.apply(step, messages, rows, _MESSAGES)
        return Messages(kept(sent) if keep else sent)

    def apply(
        self, step: str, messages: Messages | None, rows: DataFrame | None, schema: StructType | str
    ) -> DataFrame:
        plan, arrow = self.plan, arrow_schema(schema)

        def run(key: tuple[pa.Scalar, ...], messages: pa.Table | None, rows: pa.Table | None) -> pa.Table:
            frames = [None if table is None else Frame(table) for table in (messages, rows)]
            return pa.table(plan.step(step, key[0].as_py(), *frames)).cast(arrow)

        if messages is None:
            assert rows is not None
            return rows.groupBy("bucket").applyInArrow(lambda key, rows: run(key, None, rows), schema)
        buckets = messages.frame.groupBy("bucket")
        if rows is None:
            return buckets.applyInArrow(lambda key, messages: run(key, messages, None), schema)
        return buckets.cogroup(rows.groupBy("bucket")).applyInArrow(run, schema)
