"""What a run needs of Spark: somewhere for checkpoints, joins that never broadcast, and its errors back."""

import atexit
import re
import shutil
import tempfile
import time
from types import TracebackType

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from onefold import errors

_DESCRIPTION = "spark.job.description"
# An executor counts rows within its own share, so their numbers would mislead.
_ROW = re.compile(r", row \d+(?=:)")
_RAISED = re.compile(r"onefold\.errors\.(\w+): (.*(?:\n  help: .*)?)")


def join(left: DataFrame, right: DataFrame, column: str, how: str = "inner") -> DataFrame:
    """Spark would otherwise bring a table that looks small to the driver."""
    return left.join(right.hint("merge"), column, how)


class Stages:
    """Times a run's stages, names them in Spark's UI, and raises an executor's error as onefold's own."""

    def __init__(self, spark: SparkSession) -> None:
        self.seconds: dict[str, float] = {}
        self._context = spark.sparkContext
        self._description = self._context.getLocalProperty(_DESCRIPTION)
        self._started: tuple[str, float] | None = None

    def begin(self, stage: str) -> None:
        self._end()
        self._context.setJobDescription(f"onefold: {stage}")
        self._started = stage, time.perf_counter()

    def _end(self) -> None:
        if self._started:
            stage, start = self._started
            self.seconds[stage] = time.perf_counter() - start

    def __enter__(self) -> "Stages":
        if self._context.getCheckpointDir() is None:
            if not str(self._context.master).startswith("local"):
                mend = "call spark.sparkContext.setCheckpointDir with a folder that every executor can reach"
                raise errors.CallError(f"there is nowhere to keep checkpoints\n  help: {mend}")
            folder = tempfile.mkdtemp(prefix="onefold-")
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            self._context.setCheckpointDir(folder)
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._end()
        self._context.setLocalProperty(_DESCRIPTION, self._description)  # type: ignore[arg-type]
        if isinstance(error, PySparkException) and (raised := _RAISED.search(str(error))):
            raise getattr(errors, raised[1])(_ROW.sub("", raised[2])) from None
