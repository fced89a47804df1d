"""How common each value, word and gram is, as a Spark aggregation."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from onefold.spark._session import join


def frequencies(occurrences: DataFrame) -> DataFrame:
    """Returns, for each `bucket`, the `count` of every `key` that it asked for. Counts of 1 are left out.

    Where occurrences have an `owner`, the count is the effective number of owners (the inverse Simpson
    index), so a value that one firm uses a hundred times counts as 1.
    """
    by_owner = occurrences.groupBy("key", "owner").agg(F.sum("times").cast("double").alias("times"))
    total, squares = F.sum("times"), F.sum(F.col("times") * F.col("times"))
    count = F.when(F.count("owner") == 0, total).otherwise(
        F.floor(F.try_divide(total * total, squares) + 0.5)
    )
    counts = by_owner.groupBy("key").agg(count.cast("long").alias("count")).where("count > 1")
    return join(occurrences.select("bucket", "key").where("bucket is not null"), counts, "key")
