"""How common each value, word and gram is, as a Spark aggregation."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from onefold.spark._session import join


def frequencies(occurrences: DataFrame) -> DataFrame:
    """Gives each `bucket` the `count` of every `key` that it asked for, unless that is 1.

    A key that has owners counts their effective number, the inverse Simpson index.
    """
    by_owner = occurrences.groupBy("key", "owner").agg(F.sum("times").cast("double").alias("times"))
    total, squares = F.sum("times"), F.sum(F.col("times") * F.col("times"))
    count = F.when(F.count("owner") == 0, total).otherwise(
        F.floor(F.try_divide(total * total, squares) + 0.5)
    )
    counts = by_owner.groupBy("key").agg(count.cast("long").alias("count")).where("count > 1")
    return join(occurrences.select("bucket", "key").where("bucket is not null"), counts, "key")
