import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from pyspark.sql import SparkSession

import onefold
from onefold import example

COMMAND = Path(sys.executable).with_name("onefold")


@pytest.fixture(scope="session")
def registry():
    return example.registry(2000)


@pytest.fixture(scope="session")
def records(registry):
    return registry[0]


@pytest.fixture(scope="session")
def truth(registry):
    return registry[1]


@pytest.fixture(scope="session")
def result(records):
    return onefold.dedupe(records)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the wheel's command in a scratch folder, which is also the working one."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        done = subprocess.run([COMMAND, *line.split()], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def firms():
    return pl.DataFrame(
        {
            "id": [1, 2, 3],
            "name": ["Alderney Valves Limited", "ALDERNY VALVES LTD.", "Brook Dental Care"],
            "postcode": ["LS11 5DD", "ls115dd", "TR1 2HB"],
        }
    )


@pytest.fixture(scope="module")
def spark():
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {
        "spark.sql.shuffle.partitions": 3,
        "spark.ui.enabled": False,
        "spark.sql.session.timeZone": "UTC",
    }
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
        yield session
