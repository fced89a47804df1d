"""Ruin each set's run in many ways, and print how often the verdict says so.

    python benches/verdict.py SET... [--group NAME] [--name-models FOLDER]

A run counts as ruined if its per-record F1 is under 0.5, and as sound if it is over 0.8.
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import polars as pl

import oracle
import sets
from accuracy import print_header, print_row


@dataclass
class Ruin:
    """A way to spoil a run, by a bad config or by damaging the names.

    In `config`, NAME stands for the column of names, and OTHER for the other compared column that has the
    fewest distinct values.
    """

    config: str = ""
    names: Callable[[pl.Expr], pl.Expr] = lambda name: name


ROW = pl.int_range(pl.len())
RUINS = {
    "None": Ruin(),
    "Threshold 0.00001": Ruin("cluster.threshold = 0.00001"),
    "Threshold 0.999999": Ruin("cluster.threshold = 0.999999"),
    "Chains from 0.005": Ruin("cluster = { method = 'connected_components', threshold = 0.005 }"),
    "Prior 0.5": Ruin("model.prior = 0.5"),
    "Prior 1e-15": Ruin("model.prior = 1e-15"),
    "Blocking on the id": Ruin("blocking = [{ rule = 'key', columns = ['id'] }]"),
    "Large blocks skipped": Ruin(
        "blocking = [{ rule = 'key', columns = [{ column = NAME, prefix = 1 }], oversize = 'skip' }]"
    ),
    "Another column compared alone": Ruin("comparisons = [{ columns = [OTHER], preset = 'category' }]"),
    "Another column as an exact key": Ruin("exact.keys = [{ content = [OTHER] }]"),
    "Another column as the subject": Ruin("input.subject = OTHER"),
    "Names cut to three letters": Ruin(names=lambda name: name.str.slice(0, 3)),
    "Names cut to a word": Ruin(names=lambda name: name.str.split(" ").list.first()),
    "Four names in five blank": Ruin(names=lambda name: pl.when(ROW % 5 == 0).then(name)),
    "Names on the wrong rows": Ruin(names=lambda name: name.shuffle(1)),
    "Row numbers in the names": Ruin(names=lambda name: name + " " + ROW.cast(pl.String)),
}


def judge(arguments: argparse.Namespace, folder: Path) -> dict[str, tuple[float, str]]:
    """Runs a set under each ruin that applies to it, and returns each run's F1 and verdict."""
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        output, ruined = Path(scratch) / "out", Path(scratch) / folder.name
        oracle.run(*oracle.command(arguments, folder, output))
        compared = json.loads((output / "summary.json").read_text())["matched_on"]
        name, *others = (comparison["columns"][0] for comparison in compared)
        records = sets.read_flat(sets.inputs(folder)[0])
        other = min(others, key=lambda column: records[column].n_unique(), default=None)
        ruined.mkdir()
        for label, ruin in RUINS.items():
            if "OTHER" in ruin.config and other is None:
                continue
            records.with_columns(ruin.names(pl.col(name)).alias(name)).write_parquet(
                ruined / "records.parquet"
            )
            config = Path(scratch) / "ruin.toml"
            config.write_text(
                ruin.config.replace("NAME", json.dumps(name)).replace("OTHER", json.dumps(other))
            )
            shutil.rmtree(output)
            level = ["--level", "group"] if folder.name in arguments.group else []
            oracle.run(*sets.onefold_command(arguments.binary, ruined, output), "-c", config, *level)
            verdict = json.loads((output / "summary.json").read_text())["verdict"]
            results[label] = sets.record_score(output / "clusters.parquet", folder).f1, verdict
    return results


def row(label: str, runs: list[tuple[float, str]]) -> list[str]:
    ruined = [verdict for f1, verdict in runs if f1 < 0.5]
    sound = [verdict for f1, verdict in runs if f1 > 0.8]
    counts = [len(ruined), ruined.count("poor"), ruined.count("check"), len(sound), sound.count("poor")]
    return [label, *map(str, counts)]


def main() -> None:
    arguments = oracle.parse_arguments(__doc__)
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda folder: judge(arguments, folder), arguments.sets))
    print_header(["Ruin", "Ruined", "Called poor", "Called check", "Sound", "Called poor"])
    for label in RUINS:
        print_row(row(label, [by_ruin[label] for by_ruin in results if label in by_ruin]))
    print_row(row("All", [run for by_ruin in results for run in by_ruin.values()]))


if __name__ == "__main__":
    main()
