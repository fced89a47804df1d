"""Audit each set with 200 answers from its truth, and print how often the intervals hold.

    python benches/audit.py SET... [--group NAME] [--name-models FOLDER]

There are 20 seeds. A pair with a record that the truth lacks is left blank, so the true figures are
those of the records that it has. The intervals that are shown are the medians of their ends.
"""

import argparse
import json
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

import oracle
import sets
from accuracy import print_header, print_row

SEEDS = 20
ANSWERS = 200
HEADER = ["Set", "Precision", "Held", "Half-width", "Recall", "Held", "Interval"]


def measure(arguments: argparse.Namespace, folder: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "out"
        oracle.run(*oracle.command(arguments, folder, output))
        clusters = output / "clusters.parquet"
        truth = sets.score(clusters, folder)
        known = len(sets.read_truth(folder)) / len(pl.read_parquet(clusters))
        estimates = []
        for seed in range(SEEDS):
            sample = Path(scratch) / f"{seed}.csv"
            draw = ["--audit", "--seed", seed, "--count", round(ANSWERS / known**2.5)]
            oracle.run(arguments.binary, "review", output, *draw, "--export", sample)
            oracle.answer(sample, folder, ANSWERS)
            oracle.run(arguments.binary, "evaluate", output, "--audit", sample)
            estimates.append(json.loads((output / "evaluation.json").read_text()))

    precisions, recalls = (
        [estimate[f"{name}_interval"] for estimate in estimates] for name in ("precision", "recall")
    )
    low, high = (statistics.median(ends) for ends in zip(*recalls, strict=True))
    return [
        folder.name,
        f"{truth.precision:.3f}",
        held(truth.precision, precisions),
        f"{statistics.median(high - low for low, high in precisions) / 2:.3f}",
        f"{truth.recall:.3f}",
        held(truth.recall, recalls),
        f"{low:.2f} to {high:.2f}",
    ]


def held(value: float, intervals: list[list[float]]) -> str:
    """Counts the intervals that contain the true value."""
    return str(sum(low <= value <= high for low, high in intervals))


def main() -> None:
    arguments = oracle.parse_arguments(__doc__)
    print_header(HEADER)
    with ThreadPoolExecutor(2) as pool:
        for row in pool.map(lambda folder: measure(arguments, folder), arguments.sets):
            print_row(row)


if __name__ == "__main__":
    main()
