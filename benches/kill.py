"""Kill a sync, an undo and a migration at random moments, and look at what each leaves.

python benches/kill.py [--kills N] [--records N] [--postgres URL] [--binary ONEFOLD]

The store must be, cell for cell, as it was before the command or as the whole command leaves it. It
must then go on: the command is run again, or the night's changes are recovered.
"""

import argparse
import hashlib
import random
import shutil
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl
import psycopg

import registry
import sets

FORMATS = Path(__file__).parents[1] / "tests" / "data" / "formats"
SCHEMA = "onefold_killed"


class SqliteStore:
    def __init__(self, scratch: Path) -> None:
        self.address = str(scratch / "store.db")

    def query(self, sql: str) -> list[Any]:
        with closing(sqlite3.connect(self.address)) as connection:
            return connection.execute(sql).fetchall()

    def objects(self) -> list[Any]:
        assert self.query("PRAGMA integrity_check") == [("ok",)]
        return self.query("SELECT name, type FROM sqlite_master ORDER BY 1")

    def save(self) -> bytes:
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")
        return Path(self.address).read_bytes()

    def restore(self, saved: bytes) -> None:
        for suffix in ("-wal", "-shm"):
            Path(self.address + suffix).unlink(missing_ok=True)
        Path(self.address).write_bytes(saved)

    def first_format(self) -> bytes:
        return (FORMATS / "store-1.db").read_bytes()


class PostgresStore:
    def __init__(self, url: str) -> None:
        self.url, self.address = url, f"{url}?schema={SCHEMA}"
        self.connection = psycopg.connect(url, autocommit=True, options=f"-c search_path={SCHEMA}")

    def query(self, sql: str) -> list[Any]:
        return self.connection.execute(sql).fetchall()

    def objects(self) -> list[Any]:
        # The server may still be rolling back a killed client's transaction, so wait for it.
        busy = "SELECT 1 FROM pg_stat_activity WHERE backend_xid IS NOT NULL AND datname = current_database()"
        while self.query(busy):
            time.sleep(0.01)
        return self.query(
            "SELECT relname, CASE relkind WHEN 'r' THEN 'table' END FROM pg_class"
            f" WHERE relnamespace = '{SCHEMA}'::regnamespace ORDER BY 1"
        )

    def save(self) -> bytes:
        return subprocess.check_output(["pg_dump", "--schema", SCHEMA, self.url])

    def restore(self, saved: bytes) -> None:
        self.connection.execute(f"DROP SCHEMA IF EXISTS {SCHEMA} CASCADE")
        load = ["psql", "--quiet", "--set", "ON_ERROR_STOP=1", self.url]
        subprocess.run(load, input=saved, stdout=subprocess.DEVNULL, check=True)

    def first_format(self) -> bytes:
        return (FORMATS / "store-1.sql").read_bytes().replace(b"sample_store", SCHEMA.encode())


Store = SqliteStore | PostgresStore


def digest(store: Store) -> str:
    """Hashes every cell of the store, except the runs' times, which an undo takes from the clock."""
    objects = store.objects()
    cells = hashlib.sha256(repr(objects).encode())
    for table in (name for name, kind in objects if kind == "table"):
        columns = "run, command, figures, undone_by, changes" if table == "onefold_runs" else "*"
        cells.update(repr(store.query(f"SELECT {columns} FROM {table} ORDER BY 1")).encode())
    return cells.hexdigest()


def trial(store: Store, saved: bytes, command: list[str], kills: int, out: Path) -> Counter[str]:
    """Kills a command `kills` times, and counts how often the store is `before`, `after` or `broken`.

    A command that ends before it is killed is not counted.
    """
    store.restore(saved)
    before, started = digest(store), time.perf_counter()
    subprocess.run(command, stderr=subprocess.DEVNULL, check=True)
    seconds, after = time.perf_counter() - started, digest(store)
    changes = pl.read_parquet(out / "changes.parquet") if "-o" in command else None
    found: Counter[str] = Counter()
    moments = random.Random(1)
    while found.total() < kills:
        store.restore(saved)
        shutil.rmtree(out, ignore_errors=True)
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            time.sleep(moments.uniform(0, 1.1 * seconds))
            process.kill()
        if process.returncode == 0:
            continue
        state = {before: "before", after: "after"}.get(digest(store), "broken")
        if state == "before":
            subprocess.run(command, stderr=subprocess.DEVNULL, check=True)
        if changes is not None:
            recover = [command[0], "changes", "--store", store.address, "--output-format", "parquet"]
            state = state if pl.read_parquet(subprocess.check_output(recover)).equals(changes) else "broken"
        found[state if digest(store) == after else "broken"] += 1
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=1000, help="in all")
    parser.add_argument("--records", type=int, default=3000)
    parser.add_argument("--postgres", metavar="URL", help=f"a database whose schema {SCHEMA} may be dropped")
    parser.add_argument("--binary", help="a built onefold")
    arguments = parser.parse_args()
    binary = arguments.binary or sets.build_onefold()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        store = PostgresStore(arguments.postgres) if arguments.postgres else SqliteStore(scratch)
        registry.generate(arguments.records, scratch)
        records, tenth = pl.read_parquet(scratch / "records.parquet"), arguments.records // 10
        records[:-tenth].write_parquet(scratch / "first.parquet")
        records[tenth:].write_parquet(scratch / "second.parquet")
        sync = [binary, "sync", "--store", store.address, "--quiet", "--as-of", "2030-01-01"]
        night = [*sync, str(scratch / "second.parquet"), "--snapshot", "-o", str(scratch / "out")]
        store.restore(b"")
        saved = []
        for command in ([*sync, str(scratch / "first.parquet")], night):
            subprocess.run(command, check=True)
            saved.append(store.save())
        trials = {
            "sync": (saved[0], night),
            "undo": (saved[1], [binary, "undo", "--store", store.address]),
            "migration": (store.first_format(), sync),
        }
        print("| Killed | As before | As after | Broken |\n|" + " --- |" * 4)
        broken = 0
        for number, (name, (state, command)) in enumerate(trials.items()):
            found = trial(store, state, command, len(range(number, arguments.kills, 3)), scratch / "out")
            print(f"| {name} | {found['before']} | {found['after']} | {found['broken']} |", flush=True)
            broken += found["broken"]
    raise SystemExit(broken > 0)


if __name__ == "__main__":
    main()
