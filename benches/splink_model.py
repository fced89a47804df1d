"""Score one saved Splink model with Splink and with onefold, and compare their weights and times.

python benches/splink_model.py MODEL.json RECORDS.parquet
"""

import argparse
import json
import logging
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import polars as pl
from splink import DuckDBAPI, Linker

import sets

RUNS = 5


def predict(model: Path, records: Path) -> tuple[float, pl.DataFrame]:
    linker = Linker(DuckDBAPI().register(pl.read_parquet(records).to_arrow()), str(model))
    logging.getLogger("splink").setLevel(logging.ERROR)
    started = time.perf_counter()
    pairs = linker.inference.predict(threshold_match_weight=0)
    seconds = time.perf_counter() - started
    key = json.loads(model.read_text()).get("unique_id_column_name", "unique_id")
    found = pairs.as_duckdbpyrelation().pl()
    return seconds, found.select(id_l=f"{key}_l", id_r=f"{key}_r", theirs="match_weight")


def score(command: list[str], output: Path) -> float:
    """Runs onefold, and returns the seconds of the stages that do the work of Splink's `predict`."""
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    seconds = json.loads((output / "summary.json").read_text())["seconds"]
    return float(seconds["clean"] + seconds["block"] + seconds["score"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("records", type=Path)
    arguments, binary = parser.parse_args(), sets.build_onefold()
    with tempfile.TemporaryDirectory() as scratch:
        model, output = f"{scratch}/model.json", Path(scratch) / "out"
        subprocess.run([binary, "import-splink", str(arguments.model), "-o", model], check=True)
        command = [binary, "dedupe", str(arguments.records), "--model", model, "-o", str(output)]
        runs = [(*predict(arguments.model, arguments.records), score(command, output)) for _ in range(RUNS)]
        score([*command, "--pairs"], output)
        pairs = runs[0][1].join(pl.read_parquet(output / "pairs.parquet"), on=["id_l", "id_r"], how="left")
    gap = pairs.select((pl.col("theirs") - pl.col("match_weight")).abs().max()).item()
    missing = pairs["match_weight"].null_count()
    print(f"{len(pairs)} pairs of weight 0 or more, {missing} missing, largest difference {gap:.1e}")
    theirs, ours = statistics.median(run[0] for run in runs), statistics.median(run[2] for run in runs)
    print(f"Splink {theirs:.3f} s, onefold {ours:.3f} s: {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
