"""Measure what the narrower blocking of large runs costs on real sets, each mixed into a crowd.

    python benches/scale.py dedupe SET... [--crowd N]   F1 by default, and with a small run's blocking
    python benches/scale.py link SET... [--crowd N]     a few records against the rest and the crowd

F1 is per record, and of the set's own records. The shipped name model may have been trained on a set,
so only the differences mean anything.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import polars as pl

import crowd
import sets

LINKED = 100


def run(binary: str, *arguments: str | Path) -> str:
    return subprocess.run([binary, *arguments], check=True, capture_output=True, text=True).stdout


def widened(binary: str, mixed: Path, scratch: Path) -> Path:
    """Writes the config that is inferred for a mixed set, but with the wider blocking of a small run."""
    records, part, config = mixed / "records.parquet", scratch / "part.parquet", scratch / "wide.toml"
    sections = run(binary, "init", records).split("\n\n")
    config.write_text("\n\n".join(section for section in sections if "[[blocking]]" not in section))
    pl.read_parquet(records, n_rows=1000).write_parquet(part)
    config.write_text(run(binary, "init", part, "-c", config))
    return config


def dedupe(binary: str, folder: Path, count: int, scratch: Path) -> list[str]:
    mixed, output = crowd.mix(folder, count, scratch / "mixed"), scratch / "out"
    figures = []
    for options in ([], ["-c", str(widened(binary, mixed, scratch))]):
        run(*sets.onefold_command(binary, mixed, output), *options)
        pairs = json.loads((output / "summary.json").read_text())["pairs_compared"]
        figures.append(
            f"{sets.record_score(output / 'clusters.parquet', mixed).f1:.3f} ({pairs / 1e6:.0f}M pairs)"
        )
    return figures


def link(binary: str, folder: Path, count: int, scratch: Path) -> list[str]:
    """Returns the share of true pairs that `link` finds, without the crowd and with it."""
    truth = sets.read_truth(folder)
    few = truth.filter(pl.len().over("entity") > 1).unique("entity", keep="first", maintain_order=True)
    few = few.sample(min(LINKED, len(few)), seed=1)
    true = few.join(truth, on="entity").filter(pl.col("id") != pl.col("id_right"))
    figures = []
    for crowd_size in (0, count):
        records = pl.read_parquet(crowd.mix(folder, crowd_size, scratch / "mixed") / "records.parquet")
        left, right = scratch / "left.parquet", scratch / "right.parquet"
        records.join(few, on="id", how="semi").write_parquet(left)
        records.join(few, on="id", how="anti").write_parquet(right)
        run(binary, "link", left, right, "-o", scratch / "out")
        clusters = pl.read_parquet(scratch / "out" / "clusters.parquet").select("id", "cluster_id")
        found = true.join(clusters, on="id").join(
            clusters.rename({"id": "id_right"}), on=["id_right", "cluster_id"]
        )
        figures.append(f"{len(found) / len(true):.3f}")
    return figures


def main() -> None:
    measures = {"dedupe": (dedupe, "By default | Unnarrowed"), "link": (link, "Found alone | In the crowd")}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("sets", type=Path, nargs="+", metavar="SET")
    parser.add_argument("--crowd", type=int, default=1_000_000)
    parser.add_argument("--binary", help="a built onefold, instead of this checkout's")
    arguments = parser.parse_args()
    binary, (measure, header) = arguments.binary or sets.build_onefold(), measures[arguments.measure]
    print(f"| Set | {header} |\n|" + " --- |" * 3)
    for folder in arguments.sets:
        with tempfile.TemporaryDirectory() as scratch:
            figures = measure(binary, folder, arguments.crowd, Path(scratch))
        print(f"| `{folder.name}` | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
