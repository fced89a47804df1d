"""The last stage on Spark: splits connected components into clusters, and merges each into one row."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, MapType, StructType

from onefold._native import Plan
from onefold.spark._components import components
from onefold.spark._intake import columns_of
from onefold.spark._numbering import in_order
from onefold.spark._session import join, kept
from onefold.spark._steps import Messages, Steps, spark_schema

# Conflicts with rules are reported from this many buckets at most.
_MOST_REPORTS = 3


def merge(
    steps: Steps, gathered: Messages, records: DataFrame
) -> tuple[DataFrame, DataFrame, int, list[str]]:
    """Returns the tables of clusters and of entities, the number of entities, and conflicts with rules."""
    merged = kept(steps.apply("merge", gathered, records, merged_schema(steps.plan, records)))
    entities, count = in_order(
        merged.orderBy("earliest").drop("earliest", "conflicts"), "cluster_id", start=1
    )
    reports = merged.select("conflicts").dropna().orderBy("conflicts").take(_MOST_REPORTS)
    conflicts = [line for (report,) in reports for line in report.splitlines()]

    members = _with_groups(entities).select("cluster_id", "group_id", F.inline("members"))
    clusters = members.select(
        "source", "id", "cluster_id", "canonical_source", "canonical_id", "match_probability", "group_id"
    )
    return clusters, with_maps(entities.select("cluster_id", "entity.*"), records), count, conflicts


def merged_schema(plan: Plan, records: DataFrame) -> StructType:
    """Returns the schema of the merge step's output, which is found by merging no records."""
    return spark_schema(pa.table(plan.step("merge", 0, None, columns_of(records))).schema)


def _with_groups(entities: DataFrame) -> DataFrame:
    """Adds `group_id`: the least `cluster_id` among the entities that a chain of shared group keys joins."""
    keyed = entities.select("cluster_id", F.explode("group_keys").alias("key"))
    firsts = keyed.groupBy("key").agg(F.min("cluster_id").alias("first"))
    connections = join(keyed, firsts, "key").where("first < cluster_id")
    labels = components(connections.selectExpr("first as a", "cluster_id as b").distinct())
    least = labels.groupBy("component").agg(F.min("profile").alias("group_id"))
    groups = join(labels, least, "component").selectExpr("profile as cluster_id", "group_id")
    grouped = join(entities.select("cluster_id", "members"), groups, "cluster_id", "left")
    return kept(grouped.withColumn("group_id", F.coalesce("group_id", "cluster_id")))


def with_maps(entities: DataFrame, records: DataFrame) -> DataFrame:
    """Restores the columns that were maps in `records`. The library returns a map as a list of entries."""
    given = {column.name: column.dataType for column in records.select("record.*").schema}
    for column in entities.schema:
        is_entries = isinstance(column.dataType, ArrayType) and isinstance(
            column.dataType.elementType, StructType
        )
        if is_entries and isinstance(given.get(column.name), MapType):
            quoted = column.name.replace("`", "``")
            entities = entities.withColumn(column.name, F.map_from_entries(f"`{quoted}`"))
    return entities
