"""Deduplicates and matches Spark DataFrames. The driver and every executor need the `spark` extra."""

try:
    import pyarrow  # noqa: F401
    import pyspark  # noqa: F401
except ImportError as error:
    raise ImportError(f"{error}\n  help: pip install 'onefold[spark]'") from None

from onefold.spark._dedupe import dedupe
from onefold.spark._match import match
from onefold.spark._results import Matches, Result

__all__ = ["Matches", "Result", "dedupe", "match"]
