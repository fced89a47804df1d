"""Joins, checkpoints and error handling that work both in a classic session and through Spark Connect."""

import atexit
import re
import time
import weakref
from types import TracebackType
from typing import TYPE_CHECKING, Any

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from onefold import errors

if TYPE_CHECKING:
    # `pyspark-client`, which speaks only Spark Connect, has no such class.
    from pyspark import SparkContext

_DESCRIPTION = "spark.job.description"
# Row numbers are removed from an executor's errors, because it counts only the rows that it was given.
_ROW = re.compile(r", row \d+( of `\w+`)?(?=:)")
_RAISED = re.compile(r"onefold\.errors\.(\w+): (.*(?:\n  help: .*)?)")
_REMOTE_CHECKPOINTS: weakref.WeakSet[Any] = weakref.WeakSet()


def join(left: DataFrame, right: DataFrame, column: str, how: str = "inner") -> DataFrame:
    """Joins by sorting and merging. Spark would otherwise bring a table that looks small to the driver."""
    return left.join(right.hint("merge"), column, how)


def kept(rows: DataFrame) -> DataFrame:
    """Checkpoints rows, so that they are computed once.

    If Spark has no folder for checkpoints, the rows last only as long as the executors that hold them.
    """
    context = _context_of(rows.sparkSession)
    folder = context.getCheckpointDir() if context else rows.sparkSession.conf.get("spark.checkpoint.dir", "")
    checkpoint = rows.checkpoint() if folder else rows.localCheckpoint()
    if not context and (plan := vars(checkpoint).get("_plan")):
        _REMOTE_CHECKPOINTS.add(plan)
    return checkpoint


@atexit.register
def _leave_checkpoints_to_the_server() -> None:
    """Stops PySpark from freeing Spark Connect's checkpoints at exit.

    It would free each from a new thread and wait for ever, since no thread can start while Python exits.
    """
    for plan in _REMOTE_CHECKPOINTS:
        plan._relation_id = None


def require_frame(given: object, otherwise: str) -> None:
    if not isinstance(given, DataFrame):
        mend = f"for a path or any other frame, call {otherwise}"
        raise errors.CallError(f"this is no Spark DataFrame\n  help: {mend}")


def _context_of(spark: SparkSession) -> "SparkContext | None":
    """Returns the session's context, or None for a session through Spark Connect."""
    return spark.sparkContext if isinstance(spark, SparkSession) else None


class Stages:
    """Times a run's stages, names them in Spark's UI, and raises an executor's error as onefold's own."""

    def __init__(self, spark: SparkSession) -> None:
        self.seconds: dict[str, float] = {}
        self._context = _context_of(spark)
        self._description = self._context.getLocalProperty(_DESCRIPTION) if self._context else None
        self._started: tuple[str, float] | None = None

    def begin(self, stage: str) -> None:
        self._end()
        self._describe(f"onefold: {stage}")
        self._started = stage, time.perf_counter()

    def _end(self) -> None:
        if self._started:
            stage, start = self._started
            self.seconds[stage] = time.perf_counter() - start

    def _describe(self, description: str | None) -> None:
        if self._context:
            self._context.setLocalProperty(_DESCRIPTION, description)  # type: ignore[arg-type]

    def __enter__(self) -> "Stages":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._end()
        self._describe(self._description)
        if isinstance(error, PySparkException) and (raised := _RAISED.search(str(error))):
            raise getattr(errors, raised[1])(_ROW.sub("", raised[2])) from None
