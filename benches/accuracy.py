"""Run onefold without a config on every set in a folder, and print its accuracy.

    python benches/accuracy.py FOLDER [--register SET]

The shipped name model was trained on public sets, whose figures must come from training/retrain.py instead.

Precision, recall and F1 are per record. Blocking recall is the share that were compared of the true
pairs whose names share a word, or two characters in a script without spaces; a word that one name in
twenty has, such as a legal form, does not count. The last columns give the share of true matches
among pairs scored in each range of probability.

A second table has the sets that are queries against a register, and a generated set of payment
lines. Its figures are over queries, and the last is the share that is left for review.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import polars as pl

import payments
import sets

RANGES = [(0.05, 0.3), (0.3, 0.7), (0.85, 0.95), (0.99, 1.0)]
FEWEST_PAIRS = 100
HEADER = [
    "Set",
    "Precision",
    "Recall",
    "F1",
    "Pairwise F1",
    "Blocking recall",
    *(f"{a} to {b}" for a, b in RANGES),
]
MATCH_HEADER = ["Set", "Precision", "Recall", "F1", "In review"]
UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"
WORD = re.compile(rf"(?=([{UNSPACED}]{{2}}))|\b([^\W{UNSPACED}]{{2,}})")


def words_of(names: pl.Series) -> list[list[str]]:
    words = [{a or b for a, b in WORD.findall((name or "").lower())} for name in names]
    counts = Counter(word for name_words in words for word in name_words)
    return [[word for word in name_words if counts[word] <= max(len(words) / 20, 5)] for name_words in words]


def blocking_recall(folder: Path, output: Path, pairs: pl.DataFrame) -> float:
    summary = json.loads((output / "summary.json").read_text())
    column = json.loads((output / "model.json").read_text())["config"]["comparisons"][0]["columns"][0]
    # The last pairs each join a record to the record that represents it, the two being equal after cleaning.
    copies = pairs.tail(summary["records"] - summary["profiles"]).select(id="id_r", profile="id_l")
    names = pl.concat(sets.read_flat(path).select(sets.AS_TEXT, column) for path in sets.inputs(folder))
    records = (
        names.select("id", words=pl.Series(words_of(names[column]), dtype=pl.List(pl.String)))
        .join(sets.read_truth(folder), on="id")
        .join(copies, on="id", how="left")
        .with_columns(profile=pl.coalesce("profile", "id"))
    )
    true = records.join(records, on="entity", suffix="_r").filter(
        pl.col("id") < pl.col("id_r"), pl.col("words").list.set_intersection("words_r").list.len() > 0
    )
    compared = pl.concat(
        pairs.select(profile=a, profile_r=b) for a, b in (("id_l", "id_r"), ("id_r", "id_l"))
    )
    missed = true.filter(pl.col("profile") != pl.col("profile_r")).join(
        compared, on=["profile", "profile_r"], how="anti"
    )
    return 1 - len(missed) / max(len(true), 1)


def calibration(folder: Path, pairs: pl.DataFrame) -> list[str]:
    truth = sets.read_truth(folder)
    known = pairs.join(truth, left_on="id_l", right_on="id").join(truth, left_on="id_r", right_on="id")
    cells = []
    for low, high in RANGES:
        within = known.filter(pl.col("match_probability").is_between(low, high))
        matches = len(within.filter(pl.col("entity") == pl.col("entity_right")))
        cells.append(f"{matches / len(within):.2f}" if len(within) >= FEWEST_PAIRS else "")
    return cells


def measure(binary: str, folder: Path, scratch: Path, settings: str = "") -> list[str]:
    """Runs onefold on a set, and returns its row under `HEADER`. `settings` are lines of a config."""
    output, config = scratch / folder.name, scratch / f"{folder.name}.toml"
    config.write_text(f"output.pairs_floor = -1e9\n{settings}")
    command = [*sets.onefold_command(binary, folder, output), "--pairs", "-c", str(config)]
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    clusters = output / "clusters.parquet"
    score = sets.record_score(clusters, folder)
    pairs = pl.read_parquet(output / "pairs.parquet").with_columns(pl.col("id_l", "id_r").cast(pl.String))
    figures = [
        score.precision,
        score.recall,
        score.f1,
        sets.score(clusters, folder).f1,
        blocking_recall(folder, output, pairs),
    ]
    return [folder.name, *(f"{figure:.3f}" for figure in figures), *calibration(folder, pairs)]


def measure_matches(binary: str, folder: Path, scratch: Path, settings: str = "") -> list[str]:
    """Matches a set's queries against its register, and returns its row under `MATCH_HEADER`."""
    output, config = scratch / f"{folder.name}-matched", scratch / f"{folder.name}.toml"
    config.write_text(settings)
    command = [binary, "match", *map(str, sets.inputs(folder)), "-o", str(output), "-c", str(config)]
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    score = sets.match_score(output / "matches.parquet", folder)
    summary = json.loads((output / "summary.json").read_text())
    figures = [score.precision, score.recall, score.f1, summary["review_queue"] / summary["queries"]]
    return [folder.name, *(f"{figure:.3f}" for figure in figures)]


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(header: list[str]) -> None:
    print_row(header)
    print_row(["---"] * len(header))


def add_register_option(parser: argparse.ArgumentParser) -> None:
    explained = "a set whose left side is queries, and whose right side is a register"
    parser.add_argument("--register", action="append", default=[], metavar="SET", help=explained)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds one folder for each set")
    add_register_option(parser)
    arguments = parser.parse_args()
    folders = [truth.parent for truth in sorted(arguments.folder.glob("*/truth.csv"))]
    if not folders:
        parser.error("no folder in there has a truth.csv")
    binary = sets.build_onefold()
    registers = [folder for folder in folders if folder.name in arguments.register]
    with tempfile.TemporaryDirectory() as scratch:
        print_header(HEADER)
        for folder in (folder for folder in folders if folder not in registers):
            print_row(measure(binary, folder, Path(scratch)))
        print()
        print_header(MATCH_HEADER)
        for folder in [*registers, payments.generate(Path(scratch) / "payments")]:
            print_row(measure_matches(binary, folder, Path(scratch)))


if __name__ == "__main__":
    main()
