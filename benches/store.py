"""Measure `sync` against whole runs.

python benches/store.py agreement FOLDER     on every set in a folder that has one input
python benches/store.py speed [--records N | --set FOLDER] [--store URL]
python benches/store.py growth [--records N...]     the same small batches into stores of several sizes
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import polars as pl

import registry
import sets

ROUNDS = 5
SMALL_BATCH = 1000


def run(*command: str | Path) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - started


def clusters(output: Path) -> pl.DataFrame:
    return pl.read_parquet(output / "clusters.parquet").select(sets.AS_TEXT, "cluster_id")


def agreement(one: Path, other: Path) -> float:
    """Returns the pairwise F1 of one run's clusters, taking another run's for the truth."""
    both = clusters(one).join(clusters(other), on="id", suffix="_other")
    shared = sets.pairs(both, "cluster_id", "cluster_id_other")
    return 2 * shared / max(sets.pairs(both, "cluster_id") + sets.pairs(both, "cluster_id_other"), 1)


def ids_kept(before: Path, after: Path) -> float:
    both = clusters(before).join(clusters(after), on="id", suffix="_after")
    return len(both.filter(pl.col("cluster_id") == pl.col("cluster_id_after"))) / len(both)


def measure(binary: str, folder: Path, scratch: Path) -> list[float]:
    records = sets.read_flat(sets.inputs(folder)[0])

    def sync(store: str, output: str, *options: str, tenths: range | None = None) -> Path:
        if tenths:
            start, end = (len(records) * tenth // 10 for tenth in (tenths.start, tenths.stop))
            records[start:end].write_parquet(scratch / "batch.parquet")
            options = (str(scratch / "batch.parquet"), *options)
        run(binary, "sync", *options, "--store", scratch / store, "-o", scratch / output)
        return scratch / output

    sync("series.db", "series", tenths=range(5))
    series = [sync("series.db", "series", tenths=range(tenth, tenth + 1)) for tenth in range(5, 10)][-1]
    at_once = sync("series.db", "at-once", "--rematch")
    most = sync("ids.db", "most", tenths=range(9))
    added = sync("ids.db", "added", tenths=range(9, 10))
    retrained = sync("ids.db", "retrained", "--retrain")
    return [
        agreement(series, at_once),
        *(sets.score(output / "clusters.parquet", folder).f1 for output in (series, added, retrained)),
        ids_kept(most, added),
        ids_kept(added, retrained),
    ]


def print_agreement(binary: str, folder: Path) -> None:
    header = [
        "Set",
        "Agreement",
        "F1, trained on half",
        "On nine tenths",
        "Retrained",
        "Ids kept",
        "On retraining",
    ]
    print("|", " | ".join(header), "|\n|" + " --- |" * len(header))
    for truth in sorted(folder.glob("*/truth.csv")):
        if len(sets.inputs(truth.parent)) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                figures = measure(binary, truth.parent, Path(scratch))
            print(
                "|",
                truth.parent.name,
                "|",
                " | ".join(f"{figure:.4f}" for figure in figures),
                "|",
                flush=True,
            )


def print_growth(binary: str, sizes: list[int], scratch: Path) -> None:
    """Adds small batches to a store of each size. The stores take turns."""
    for size in sizes:
        registry.generate(size + ROUNDS * SMALL_BATCH, scratch)
        records = pl.read_parquet(scratch / "records.parquet")
        records[:size].write_parquet(scratch / "first.parquet", row_group_size=131_072)
        run(binary, "sync", scratch / "first.parquet", "--store", scratch / f"{size}.db")
        for night, batch in enumerate(records[size:].iter_slices(SMALL_BATCH)):
            batch.write_parquet(scratch / f"{size}-{night}.parquet")

    def add(size: int, night: int) -> float:
        os.sync()
        return run(binary, "sync", scratch / f"{size}-{night}.parquet", "--store", scratch / f"{size}.db")

    nights = [[add(size, night) for size in sizes] for night in range(ROUNDS)]
    medians = [statistics.median(seconds) for seconds in zip(*nights, strict=True)]
    print(f"| Stored records | Seconds to add {SMALL_BATCH:,} | Ratio |\n|" + " --- |" * 3)
    for size, seconds in zip(sizes, medians, strict=True):
        print(f"| {size:,} | {seconds:.2f} | {seconds / medians[0]:.2f} |")


def print_speed(binary: str, path: Path, url: str | None, scratch: Path) -> None:
    """Adds a hundredth of the records at a time to a store of the rest."""
    records = pl.read_parquet(path)
    size, store = len(records) // (100 + ROUNDS), url or str(scratch / "store.db")
    records[: -ROUNDS * size].write_parquet(scratch / "first.parquet", row_group_size=131_072)
    first = run(binary, "sync", scratch / "first.parquet", "--store", store)
    whole, added = [], []
    for batch in records[-ROUNDS * size :].iter_slices(size):
        batch.write_parquet(scratch / "batch.parquet")
        whole.append(run(binary, "dedupe", scratch / "first.parquet", "-o", scratch / "out"))
        shutil.rmtree(scratch / "out")
        os.sync()
        added.append(run(binary, "sync", scratch / "batch.parquet", "--store", store))
    again = run(binary, "sync", path, "--store", store, "--snapshot")
    dedupe = statistics.median(whole)
    lines = {
        f"`dedupe` of {len(records) - ROUNDS * size:,}": dedupe,
        "Their first `sync`": first,
        f"Adding {size:,}": statistics.median(added),
        "A snapshot with no change": again,
    }
    print("| Run | Seconds | Ratio |\n|" + " --- |" * 3)
    for name, seconds in lines.items():
        print(f"| {name} | {seconds:.2f} | {seconds / dedupe:.2f} |")
    if not url:
        print(f"\nThe store takes {Path(store).stat().st_size / 1e6:.0f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    measures = parser.add_subparsers(dest="measure", required=True)
    measures.add_parser("agreement").add_argument("folder", type=Path, help="holds one folder for each set")
    speed = measures.add_parser("speed")
    speed.add_argument("--records", type=int, default=1_050_000)
    speed.add_argument("--set", type=Path, help="a folder with records.parquet, instead of a new registry")
    speed.add_argument("--store", help="the URL of an empty PostgreSQL schema, instead of a SQLite file")
    growth = measures.add_parser("growth")
    growth.add_argument("--records", type=int, nargs="+", default=[500_000, 5_000_000], metavar="N")
    parser.add_argument("--binary", help="a onefold to use in place of building this checkout")
    arguments = parser.parse_args()
    binary = arguments.binary or sets.build_onefold()
    if arguments.measure == "agreement":
        print_agreement(binary, arguments.folder)
        return
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.measure == "growth":
            print_growth(binary, arguments.records, Path(scratch))
            return
        folder = arguments.set or Path(scratch) / "registry"
        if not arguments.set:
            registry.generate(arguments.records, folder)
        print_speed(binary, folder / "records.parquet", arguments.store, Path(scratch))


if __name__ == "__main__":
    main()
