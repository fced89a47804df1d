"""Time `onefold match` beside TF-IDF nearest names, then single queries to `onefold serve`.

    python benches/lookup.py [--entries N] [--queries N] [--requests N] [--without-peer]

The register has a record for each entity of a generated registry. The queries are the bare names of
its other records, a fifth of which have no entry.
"""

import argparse
import http.client
import json
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
import psutil
from speed import HERE, cost_of

import sets


def generate(entries: int, queries: int, folder: Path) -> None:
    subprocess.run(
        [sys.executable, str(HERE / "registry.py"), str(4 * entries), str(folder / "all")], check=True
    )
    truth = pl.read_csv(folder / "all" / "truth.csv")
    records = pl.scan_parquet(folder / "all" / "records.parquet").select("id", "name").collect()
    records = records.join(truth, on="id", maintain_order="left").drop("id").drop_nulls()
    is_first = pl.col("entity").is_first_distinct()
    register = records.filter(is_first)
    listed = register.filter(pl.int_range(pl.len()) % 5 > 0).head(entries)
    known = register.head(len(listed) * 5 // 4)
    asked = records.filter(~is_first).join(known, on="entity", how="semi").sample(queries, seed=1)
    sets.write_register_set(asked, listed, folder)


def compare(binary: str, folder: Path, with_peer: bool) -> None:
    paths = [str(path) for path in sets.inputs(folder)]
    runs = {"onefold": (cost_of([binary, "match", *paths, "-o", str(folder / "out")]), folder / "out")}
    if with_peer:
        runs["TF-IDF"] = (
            cost_of([sys.executable, str(HERE / "nearest_job.py"), *paths, str(folder)]),
            folder,
        )
    print("| Run | Seconds | Ratio | Peak GB | F1 |\n|" + " --- |" * 5)
    for name, (cost, output) in runs.items():
        ratio = cost.seconds / runs["onefold"][0].seconds
        f1 = sets.match_score(output / "matches.parquet", folder).f1
        print(f"| {name} | {cost.seconds:.1f} | {ratio:.1f} | {cost.gigabytes:.2f} | {f1:.3f} |")
    stages = json.loads((folder / "out" / "summary.json").read_text())["seconds"]
    print("\nSeconds per stage:", ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in stages.items()))


def time_requests(binary: str, folder: Path, requests: int) -> None:
    names = pl.read_parquet(folder / "left.parquet")["name"].to_list()
    command = [binary, "serve", str(folder / "right.parquet"), "--port", "0"]
    command += ["--model", str(folder / "out" / "model.json")]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            connection = http.client.HTTPConnection(server.stderr.readline().split("/")[2])
            milliseconds, megabytes = [], []
            for number in range(requests):
                started = time.perf_counter()
                connection.request("POST", "/match", json.dumps({"name": names[number % len(names)]}))
                response = connection.getresponse()
                body = response.read()
                milliseconds.append(1000 * (time.perf_counter() - started))
                assert response.status == 200, body
                if (number + 1) % (requests // 5) == 0:
                    megabytes.append(f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f}")
        finally:
            server.kill()
    median, slow = statistics.median(milliseconds), statistics.quantiles(milliseconds, n=100)[98]
    print(f"\n{requests:,} requests: {median:.2f} ms at the median, {slow:.2f} ms at the 99th percentile.")
    print("Resident MB after each fifth of them:", ", ".join(megabytes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--entries", type=int, default=1_000_000)
    parser.add_argument("--queries", type=int, default=100_000)
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--set", type=Path, help="keeps the generated set there, or uses the one that it has")
    parser.add_argument("--binary", help="a onefold to use in place of building this checkout")
    parser.add_argument("--without-peer", action="store_true")
    arguments = parser.parse_args()
    binary = arguments.binary or sets.build_onefold()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.set or Path(scratch)
        if not sets.inputs(folder):
            # Another process generates the set, because a child's peak memory starts from this process's.
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                pool.apply(generate, (arguments.entries, arguments.queries, folder))
        compare(binary, folder, not arguments.without_peer)
        time_requests(binary, folder, arguments.requests)


if __name__ == "__main__":
    main()
