"""Connected components, by contracting the graph until what is left fits one task."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from onefold._native import Plan
from onefold.spark._session import join, kept
from onefold.spark._steps import mapped

CONNECTIONS_PER_TASK = 1_000_000


def components(connections: DataFrame) -> DataFrame:
    """Returns the `component` of each `profile` that is an end, `a` or `b`, of some connection.

    A component is named by the number of one of its profiles.
    """
    rounds: list[DataFrame] = []
    connections = kept(connections)
    while connections.count() > CONNECTIONS_PER_TASK:
        led = kept(_led(connections, seed=len(rounds)))
        rounds.append(led.select(F.col("a").alias("member"), F.col("leader").alias("profile")).distinct())
        # Each connection has two rows, one from each end. It is replaced by a connection of their leaders.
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
    """Returns each connection twice, once from each end, with the `leader` of its `a`.

    Profiles are put in a random order, and a profile's leader is the first among itself and its neighbours.
    The order is new in each round, so that even a long chain shrinks by a steady share.
    """
    both = connections.union(connections.selectExpr("b as a", "a as b"))
    itself, neighbour = (
        F.struct(F.xxhash64(F.lit(seed), end).alias("rank"), F.col(end).alias("profile")) for end in "ab"
    )
    return both.withColumn(
        "leader", F.least(itself, F.min(neighbour).over(Window.partitionBy("a")))["profile"]
    )
