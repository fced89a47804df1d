"""Run onefold without a config on every set in a folder, and print its accuracy.

    python benches/accuracy.py FOLDER

Blocking recall is the share of true pairs with a word of the name in common that were compared.
The last columns give the share of true matches among pairs scored in each range of probability.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import polars as pl

import sets

RANGES = [(0.05, 0.3), (0.3, 0.7), (0.85, 0.95), (0.99, 1.0)]
FEWEST_PAIRS = 30
NO_NAME_WORDS = ["the", "and", "of", "pty", "ltd", "limited", "inc", "llp", "plc"]


def blocking_recall(folder: Path, output: Path, pairs: pl.DataFrame) -> float:
    summary = json.loads((output / "summary.json").read_text())
    column = json.loads((output / "model.json").read_text())["config"]["comparisons"][0]["columns"][0]
    # Records that are equal after cleaning come last, each paired with the one that stands for it.
    copies = pairs.tail(summary["records"] - summary["profiles"]).select(id="id_r", profile="id_l")
    words = pl.col(column).str.to_lowercase().str.extract_all(r"\w{2,}").list.set_difference(NO_NAME_WORDS)
    records = (
        pl.concat(sets.read_flat(path).select(sets.AS_TEXT, words=words) for path in sets.inputs(folder))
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


def measure(binary: str, folder: Path, scratch: Path) -> list[str]:
    output, config = scratch / folder.name, scratch / "every-pair.toml"
    config.write_text("output.pairs_floor = -1e9")
    command = [*sets.onefold_command(binary, folder, output), "--pairs", "-c", str(config)]
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    score = sets.score(output / "clusters.parquet", folder)
    pairs = pl.read_parquet(output / "pairs.parquet").with_columns(pl.col("id_l", "id_r").cast(pl.String))
    figures = [score.precision, score.recall, score.f1, blocking_recall(folder, output, pairs)]
    return [folder.name, *(f"{figure:.3f}" for figure in figures), *calibration(folder, pairs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds one folder for each set")
    truths = sorted(parser.parse_args().folder.glob("*/truth.csv"))
    if not truths:
        parser.error("no folder in there has a truth.csv")
    binary = sets.build_onefold()
    header = ["Set", "Precision", "Recall", "F1", "Blocking recall", *(f"{a} to {b}" for a, b in RANGES)]
    print("|", " | ".join(header), "|\n|" + " --- |" * len(header))
    with tempfile.TemporaryDirectory() as scratch:
        for truth in truths:
            print("|", " | ".join(measure(binary, truth.parent, Path(scratch))), "|", flush=True)


if __name__ == "__main__":
    main()
