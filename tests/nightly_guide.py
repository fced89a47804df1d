"""Run the nightly guide with a given binary and the dbt beside this Python, under tests/with-postgres."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlparse

import psycopg2

PROJECT = Path(__file__).parents[1]


def follow(guide, folder):
    """An `sh` block is run, and any other is the file that its first line names."""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", guide, re.S):
        if language == "sh":
            subprocess.run(["bash", "-ec", block], cwd=folder, check=True)
        else:
            file = folder / block.split()[1]
            file.parent.mkdir(exist_ok=True)
            file.write_text(block)


def query(sql):
    with psycopg2.connect("") as connection, connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall()


def main():
    server = urlparse(os.environ["ONEFOLD_TEST_POSTGRES"])
    os.environ |= {
        "PGHOST": server.hostname,
        "PGPORT": str(server.port),
        "PGUSER": server.username,
        "PGPASSWORD": unquote(server.password),
        "PGDATABASE": server.path[1:],
        "PATH": f"{Path(sys.argv[1]).resolve().parent}:{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(PROJECT / "tests/data/registry/records.jsonl", scratch)
        follow((PROJECT / "docs/guides/nightly.md").read_text(), Path(scratch))
        feed = [json.loads(line) for line in (Path(scratch) / "feed.jsonl").read_text().splitlines()]

    suppliers = query("SELECT supplier_id, name, is_active FROM analytics.dim_supplier ORDER BY 1")
    assert suppliers[0] == (1, "Head Office Supplies Ltd", True)
    assert [(len(suppliers), 1000)] == query("SELECT count(*), sum(record_count) FROM onefold.golden")
    assert all(is_active for *_, is_active in suppliers)
    assert query("SELECT command FROM onefold.onefold_runs ORDER BY run") == [
        (command,) for command in ["sync", "sync", "sync", "undo", "override"]
    ]
    assert feed[-1]["name"] == "Head Office Supplies Ltd"


if __name__ == "__main__":
    main()
