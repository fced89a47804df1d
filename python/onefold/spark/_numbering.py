"""Consecutive numbers for rows, without bringing them into one partition."""

from itertools import accumulate

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from onefold.spark._session import kept

# `monotonically_increasing_id` holds a row's position in this many low bits, and its partition above them.
_POSITION_BITS = 33


def in_order(rows: DataFrame, column: str, start: int) -> tuple[DataFrame, int]:
    """Numbers rows in their present order, and counts them. A checkpoint keeps the numbers over a retry."""
    rows = kept(rows.withColumn(column, F.monotonically_increasing_id()))
    partition = F.shiftright(column, _POSITION_BITS).cast("int")
    sizes = {index: size for index, size in rows.groupBy(partition).count().collect()}
    before = list(accumulate((sizes.get(index, 0) for index in range(max(sizes, default=0))), initial=start))
    position = F.col(column).bitwiseAND(2**_POSITION_BITS - 1)
    starts = F.expr(f"array({', '.join(f'{count}L' for count in before)})")
    return rows.withColumn(column, starts[partition] + position), sum(sizes.values())
