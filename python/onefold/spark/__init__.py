"""Deduplicates a Spark DataFrame. It needs the `onefold[spark]` extra on the driver and every executor."""

try:
    import pyarrow  # noqa: F401
    import pyspark  # noqa: F401
except ImportError as error:
    raise ImportError(f"{error}\n  help: pip install 'onefold[spark]'") from None

from onefold.spark._dedupe import Result, dedupe

__all__ = ["Result", "dedupe"]
