"""Deduplicates records that fit one task, by the code that one machine runs and with no shuffle."""

import json
from typing import cast

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, LongType, StringType, StructField, StructType

from onefold._native import Frame, Model, Plan
from onefold.spark._entities import merged_schema, with_maps
from onefold.spark._results import Result
from onefold.spark._stacking import stacked, unstacked
from onefold.spark._steps import arrow_schema, mapped

SUMMARY_KEYS = ("profiles", "clusters", "warnings", "verdict", "checks")


def dedupe(plan: Plan, records: DataFrame) -> Result:
    schema = _schema(merged_schema(plan, records.withColumn("profile", F.lit(0).cast("long"))))
    arrow = arrow_schema(schema)

    def run(rows: Frame) -> pa.Table:
        clusters, entities, model, summary = plan.dedupe_whole(rows)
        about = pa.table({"model": [model.to_json()], "summary": [summary]})
        return stacked([pa.table(clusters), pa.table(entities), about], arrow)

    clusters, entities, about = unstacked(mapped(records.coalesce(1), run, schema, whole=True))
    [(model, summary)] = about.collect()
    figures = {key: value for key, value in json.loads(summary).items() if key in SUMMARY_KEYS}
    return Result(clusters, with_maps(entities, records), Model.from_json(model), figures)


def _schema(merged: StructType) -> StructType:
    source, id, *member = cast(StructType, cast(ArrayType, merged["members"].dataType).elementType)
    cluster_id, group_id = (StructField(name, LongType()) for name in ("cluster_id", "group_id"))
    parts = {
        "cluster": [source, id, cluster_id, *member, group_id],
        "entity": [cluster_id, *cast(StructType, merged["entity"].dataType)],
        "run": [StructField(name, StringType()) for name in ("model", "summary")],
    }
    return StructType([StructField(name, StructType(columns)) for name, columns in parts.items()])
