"""Matches queries that outgrow one machine against a register that does not.

The driver learns a model from a sample of the queries. Each bucket of them then meets a copy of the register,
and since a query's answer does not depend on the other queries, it equals the answer on one machine.
"""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

import onefold
from onefold._frames import Path
from onefold._native import MatchModel, Plan
from onefold._options import Config, Level, job_options, with_rules
from onefold.errors import OnefoldWarning
from onefold.spark import _intake, _session
from onefold.spark._numbering import in_order
from onefold.spark._results import Matches
from onefold.spark._stacking import stacked, unstacked
from onefold.spark._steps import arrow_schema, spark_schema

FEWEST_PER_BUCKET = 100_000
"""Each bucket indexes the register anew, so it gets this many queries, or one for each entry if more."""


def match(
    queries: DataFrame,
    register: DataFrame,
    config: Config | None = None,
    model: MatchModel | Path | None = None,
    *,
    top: int = 5,
    subject: str | None = None,
    level: Level | None = None,
    id: str | Sequence[str] | None = None,
    threshold: float | None = None,
    never_across: str | Sequence[str] | None = None,
    aliases: Path | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Matches:
    """Says which entry of a register each query is. The arguments are those of `onefold.match`."""
    for given in (queries, register):
        _session.require_frame(given, otherwise="onefold.match")
    settings = with_rules(settings, None, never_across, aliases)
    options: dict[str, Any] = {
        "subject": subject,
        "level": level,
        "id": id,
        "threshold": threshold,
        "settings": settings,
    }
    with _session.Stages(queries.sparkSession) as stages:
        stages.begin("read")
        plan = Plan(job_options(config, None, None, None, id, None, settings), _intake.columns_of(queries), 1)
        records = _intake.take_in(queries, plan)
        entries, entry_count = in_order(register.select(F.struct("*").alias("record")), "number", start=1)

        stages.begin("train")
        sample = records.sample()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", OnefoldWarning)
            learned = onefold.match(
                _records(sample),
                _records(entries.toArrow()),
                config,
                model,
                top=top,
                progress=False,
                **options,
            )

        stages.begin("score")
        buckets = math.ceil(records.count / max(FEWEST_PER_BUCKET, entry_count)) or 1
        matches, candidates = _answer(records, entries, buckets, learned, top)
        statuses = {status: count for status, count in matches.groupBy("status").count().collect()}

    of_sample = (
        warning for warning in learned.summary["warnings"] if records.id_paths or "row numbers" not in warning
    )
    messages = [*plan.warnings(), *of_sample]
    for message in messages:
        warnings.warn(message, OnefoldWarning, stacklevel=2)
    names = {"matched": "match", "review_queue": "review", "unmatched": "none"}
    counts = {name: statuses.get(status, 0) for name, status in names.items()}
    summary = {"queries": records.count, "entries": entry_count, **counts}
    return Matches(
        matches, candidates, learned.model, summary | {"warnings": messages, "seconds": stages.seconds}
    )


def _records(rows: pa.Table) -> pa.Table:
    """Unpacks the column `record` into a table, in the order of the column `number`."""
    ordered = rows.sort_by("number")["record"]
    return pa.table(ordered.flatten(), names=[column.name for column in ordered.type])


def _answer(
    queries: _intake.Records, entries: DataFrame, buckets: int, learned: onefold.Matches, top: int
) -> list[DataFrame]:
    model, has_ids = learned.model, bool(queries.id_paths)

    def tables(found: onefold.Matches, numbers: pl.Series) -> list[pa.Table]:
        answers = [found.matches, found.candidates]
        if not has_ids:
            answers = [
                table.with_columns(pl.col("id").replace_strict(answers[0]["id"], numbers))
                for table in answers
            ]
        return [table.to_arrow(compat_level=pl.CompatLevel.oldest()) for table in answers]

    examples = tables(learned, pl.int_range(len(learned.matches), eager=True))
    parts = zip(("matches", "candidates"), examples, strict=True)
    schema = spark_schema(pa.schema((name, pa.struct(table.schema)) for name, table in parts))
    arrow = arrow_schema(schema)

    def run(asked: pa.Table, register: pa.Table) -> pa.Table:
        if not len(asked):
            return arrow.empty_table()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", OnefoldWarning)
            found = onefold.match(
                _records(asked), _records(register), model=model, top=top, threads=1, progress=False
            )
        return stacked(tables(found, pl.Series(asked["number"]).sort()), arrow)

    bucketed = queries.rows.withColumn("bucket", F.col("number") % buckets)
    copies = entries.withColumn("bucket", F.explode(F.expr(f"sequence(0L, {buckets - 1}L)")))
    return unstacked(bucketed.groupBy("bucket").cogroup(copies.groupBy("bucket")).applyInArrow(run, schema))
