import os
import subprocess
import sys

# This job runs in a separate process, since one process cannot have both a classic and a Connect session.
# The process must exit even though the job never stops its session.
JOB = """
import polars as pl
from pyspark.sql import SparkSession

import onefold.spark
from onefold import example

session = SparkSession.builder.remote("local[2]").config("spark.sql.shuffle.partitions", 3)
spark = session.config("spark.connect.grpc.binding.address", "127.0.0.1").getOrCreate()
assert "connect" in type(spark).__module__

records = example.registry(600)[0]
frame = spark.createDataFrame(records.to_arrow(compat_level=pl.CompatLevel.oldest()))
one = onefold.dedupe(records)
for most in (1 << 29, 0):
    ours = onefold.spark.dedupe(frame, model=one.model, one_task_bytes=most)
    assert pl.from_arrow(ours.clusters.toArrow()).sort("id")["cluster_id"].equals(one.clusters["cluster_id"])

found = onefold.spark.match(frame.where("id <= 200").select("id", "name"), frame.where("id > 200"))
assert found.summary["matched"] == onefold.match(records[:200, :2], records[200:]).summary["matched"]
"""


def test_dedupe_and_match_through_spark_connect(tmp_path):
    settings = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    done = subprocess.run(
        [sys.executable, "-c", JOB], env=settings, cwd=tmp_path, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr[-4000:]


def test_it_is_imported_without_what_pyspark_client_lacks():
    hidden = "import pyspark, sys; del pyspark.SparkContext; sys.modules['pyspark.core.context'] = None"
    subprocess.run([sys.executable, "-c", f"{hidden}; import onefold.spark"], check=True)
