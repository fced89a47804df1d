"""One run on Spark, by onefold or by Splink. `spark.py` starts it, and reads the JSON that it leaves."""

import argparse
import json
import os
import resource
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from pyspark.sql import SparkSession

import onefold.spark
import sets

CORES = len(os.sched_getaffinity(0))


def session(executors: int, checkpoints: str, jar: str | None) -> SparkSession:
    """Starts Spark with separate executors of one core each, or in one process if `executors` is 0."""
    settings = {
        "spark.master": f"local-cluster[{executors},1,4096]" if executors else f"local[{CORES}]",
        "spark.driver.memory": "1g" if executors else "10g",
        "spark.executor.memory": "3g",
        "spark.sql.shuffle.partitions": str(4 * CORES),
        "spark.default.parallelism": str(4 * CORES),
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    spark = SparkSession.builder.config(
        map={**settings, **({"spark.jars": jar} if jar else {})}
    ).getOrCreate()
    spark.sparkContext.setCheckpointDir(checkpoints)
    spark.sparkContext.setLogLevel("ERROR")
    return spark


class Monitor(threading.Thread):
    """Notes the most heap that the driver's JVM had after any collection, and may kill an executor."""

    def __init__(self, spark: SparkSession, kill_after: float | None) -> None:
        super().__init__(daemon=True)
        self.java: Any = spark.sparkContext._jvm
        self.kill_at = kill_after and time.monotonic() + kill_after
        self.heap, self.killed, self.done = 0, False, threading.Event()

    def run(self) -> None:
        runtime = self.java.Runtime.getRuntime()
        while not self.done.wait(3):
            runtime.gc()
            self.heap = max(self.heap, runtime.totalMemory() - runtime.freeMemory())
            if self.kill_at and time.monotonic() > self.kill_at and not self.killed:
                children = psutil.Process().children(recursive=True)
                next(
                    child for child in children if "CoarseGrainedExecutorBackend" in " ".join(child.cmdline())
                ).kill()
                self.killed = True


def shuffled(spark: SparkSession) -> int:
    """Returns how many bytes Spark's shuffles have written."""
    context: Any = spark.sparkContext
    executors = context._jsc.sc().statusStore().executorList(False)
    return sum(executors.apply(at).totalShuffleWrite() for at in range(executors.size()))


def by_onefold(
    spark: SparkSession, records: Path, output: Path, model: Path | None, one_task_bytes: int
) -> dict[str, Any]:
    result = onefold.spark.dedupe(
        spark.read.parquet(str(records)), model=model, one_task_bytes=one_task_bytes
    )
    result.clusters.write.parquet(str(output / "clusters.parquet"))
    result.deduplicated.write.parquet(str(output / "deduplicated.parquet"))
    result.model.write(output / "model.json")
    return result.summary


def by_splink(spark: SparkSession, records: Path, output: Path, model: Path | None) -> dict[str, Any]:
    from splink.backends.spark import SparkAPI

    import splink_job

    # Polars cleans the records for Splink, since that is quicker than Spark would be.
    splink_job.cleaned(sets.read_flat(records)).write_parquet(
        output / "cleaned.parquet", row_group_size=50_000
    )
    cleaned = spark.read.parquet(str(output / "cleaned.parquet"))
    back_end = SparkAPI(spark_session=spark)  # type: ignore[no-untyped-call]
    found = splink_job.clustered(back_end.register(cleaned))
    found.as_spark_dataframe().select("id", "cluster_id").write.parquet(str(output / "clusters.parquet"))
    return {}


ENGINES: dict[str, Callable[..., dict[str, Any]]] = {
    "onefold": partial(by_onefold, one_task_bytes=0),
    "one-task": partial(by_onefold, one_task_bytes=1 << 40),
    "splink": by_splink,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("records", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--executors", type=int, default=0)
    parser.add_argument("--kill-after", type=float, metavar="SECONDS")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True)
    jar = None
    if arguments.engine == "splink":
        from splink.backends.spark import similarity_jar_location

        jar = similarity_jar_location()

    with tempfile.TemporaryDirectory() as checkpoints:
        spark = session(arguments.executors, checkpoints, jar)
        monitor = Monitor(spark, arguments.kill_after)
        if arguments.executors:
            monitor.start()
        started = time.perf_counter()
        summary = ENGINES[arguments.engine](spark, arguments.records, arguments.output, arguments.model)
        figures = {
            "wall": time.perf_counter() - started,
            "driver_heap": monitor.heap,
            "driver_python": 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
            "killed": monitor.killed,
            "shuffled": shuffled(spark),
            "checkpoints": sum(
                file.stat().st_size for file in Path(checkpoints).rglob("*") if file.is_file()
            ),
        }
        monitor.done.set()
        if monitor.is_alive():
            monitor.join()
        spark.stop()
    (arguments.output / "figures.json").write_text(json.dumps(summary | figures))


if __name__ == "__main__":
    main()
