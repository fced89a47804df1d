"""Connected components, by contracting the graph until what is left fits one task."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from onefold._native import Plan
from onefold.spark._session import join, kept
from onefold.spark._steps import mapped

CONNECTIONS_PER_TASK = 1_000_000


def components(connections: DataFrame) -> DataFrame:
    """Gives each `profile` that is an `a` or a `b` its `component`, which is one of its profiles."""
    rounds: list[DataFrame] = []
    connections = kept(connections)
    while connections.count() > CONNECTIONS_PER_TASK:
        led = kept(_led(connections, seed=len(rounds)))
        rounds.append(led.select(F.col("a").alias("member"), F.col("leader").alias("profile")).distinct())
        # A connection is there once from each end, so its two rows have the leaders that it now joins.
        leaders = led.groupBy(F.least("a", "b"), F.greatest("a", "b"))
        connections = leaders.agg(F.min("leader").alias("low"), F.max("leader").alias("high")).where(
            "low < high"
        )
        connections = kept(connections.selectExpr("low as a", "high as b").distinct())

    labels = kept(
        mapped(connections.repartition(1), Plan.connect, "profile long, component long", whole=True)
    )
    for members in reversed(rounds):
        joined = join(members, labels, "profile", "left")
        labels = kept(joined.selectExpr("member as profile", "coalesce(component, profile) as component"))
    return labels


def _led(connections: DataFrame, seed: int) -> DataFrame:
    """Each connection from both ends, with the `leader` of its `a`.

    A profile follows the least among itself and its neighbours. The order is new and random in each round,
    so that even a long chain shrinks by a steady share.
    """
    both = connections.union(connections.selectExpr("b as a", "a as b"))
    own, other = (
        F.struct(F.xxhash64(F.lit(seed), end).alias("rank"), F.col(end).alias("profile")) for end in "ab"
    )
    return both.withColumn("leader", F.least(own, F.min(other).over(Window.partitionBy("a")))["profile"])
