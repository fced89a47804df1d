"""Answer each set's review queue from its truth, and print how its per-record F1 grows.

    python benches/answers.py SET... [--group NAME] [--name-models FOLDER]

There are 200 answers in rounds of 25, and the job is run again after each round. A pair with a
record that the truth lacks is passed over. A set with two sides is run by `match`, and its F1
counts the queries that get the right entry.
"""

import argparse
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import oracle
import sets
from accuracy import print_header, print_row

ROUNDS = 8
PER_ROUND = 25
SHOWN = [0, 1, 2, 4, ROUNDS]


def run_and_score(arguments: argparse.Namespace, folder: Path, output: Path) -> sets.Score:
    if len(sets.inputs(folder)) == 2:
        oracle.run(arguments.binary, "match", *sets.inputs(folder), "-o", output)
        return sets.match_score(output / "matches.parquet", folder)
    oracle.run(*oracle.command(arguments, folder, output))
    return sets.record_score(output / "clusters.parquet", folder)


def scores_by_round(arguments: argparse.Namespace, folder: Path) -> list[float]:
    scores = []
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "out"
        for number in range(ROUNDS + 1):
            if number > 0:
                queue = Path(scratch) / f"{number}.csv"
                oracle.run(arguments.binary, "review", output, "--export", queue)
                oracle.answer(queue, folder, PER_ROUND)
                oracle.run(arguments.binary, "review", output, "--import", queue)
            scores.append(run_and_score(arguments, folder, output).f1)
    return scores


def main() -> None:
    arguments = oracle.parse_arguments(__doc__)
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda folder: scores_by_round(arguments, folder), arguments.sets)
        rows = dict(zip((folder.name for folder in arguments.sets), found, strict=True))
    rows["Mean"] = [statistics.mean(scores) for scores in zip(*rows.values(), strict=True)]
    print_header(["Set", *(f"{number * PER_ROUND} answers" for number in SHOWN), "Lowest"])
    for name, scores in rows.items():
        print_row([name, *(f"{score:.3f}" for score in [*(scores[at] for at in SHOWN), min(scores)])])


if __name__ == "__main__":
    main()
