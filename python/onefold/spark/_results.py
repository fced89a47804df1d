"""The results of `onefold.spark.dedupe` and `onefold.spark.match`."""

from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame

from onefold._native import MatchModel, Model


@dataclass(frozen=True)
class Result:
    """The results of a dedupe on Spark. Its tables are read from a checkpoint."""

    clusters: DataFrame
    """One row per record, with its `cluster_id`."""
    deduplicated: DataFrame
    """One row per entity: `cluster_id`, `record_count`, then the input's columns."""
    model: Model
    summary: dict[str, Any]
    """The counts of `records`, `profiles` and `clusters`, the `warnings`, and the `seconds` of each stage."""


@dataclass(frozen=True)
class Matches:
    """The results of a match on Spark. Its tables are read from a checkpoint."""

    matches: DataFrame
    """One row per query: `source`, `id`, `match_id`, `match_probability` and `status`."""
    candidates: DataFrame
    """Each query's best entries, by `rank`."""
    model: MatchModel
    summary: dict[str, Any]
    """The counts of `queries`, `entries`, `matched`, `review_queue` and `unmatched`, and the `seconds`."""
