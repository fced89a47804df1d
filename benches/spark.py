"""Run onefold on Spark, over loopback, and print how it compares with one machine and with Splink.

    python benches/spark.py agreement SET...     F1 against one machine, and the loss by training on Spark
    python benches/spark.py executors SET...     two executors: the driver's memory, and a kill mid-run
    python benches/spark.py speed SET...         time in one task and in steps, beside one machine
    python benches/spark.py splink SET...        time in steps, beside Splink's Spark back end

Each SET has `records.parquet` and `truth.csv`; `registry.py` writes one. The wheel must be installed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

import onefold
import sets


@dataclass
class Run:
    output: Path
    figures: dict[str, Any]

    def table(self, name: str, by: str) -> pl.DataFrame:
        return pl.read_parquet(self.output / f"{name}.parquet" / "*.parquet").sort(by)

    def f1(self, folder: Path) -> float:
        return sets.score(self.output / "clusters.parquet" / "*.parquet", folder).f1


def run(engine: str, folder: Path, output: Path, *options: str) -> Run:
    job = Path(__file__).with_name("spark_job.py")
    subprocess.run([sys.executable, job, engine, sets.inputs(folder)[0], output, *options], check=True)
    return Run(output, json.loads((output / "figures.json").read_text()))


def agreement(folder: Path, scratch: Path) -> str:
    one = onefold.dedupe(sets.inputs(folder)[0], progress=False)
    one.write(scratch)
    given = run("onefold", folder, scratch / "given", "--model", str(scratch / "model.json"))
    both = one.clusters.join(given.table("clusters", "id"), on="id")
    merged = sets.pairs(both, "cluster_id") + sets.pairs(both, "cluster_id_right")
    agreeing = 2 * sets.pairs(both, "cluster_id", "cluster_id_right") / merged
    alone, trained = (
        sets.score(scratch / "clusters.parquet", folder).f1,
        run("onefold", folder, scratch / "trained"),
    )
    return (
        f"agreement {agreeing:.4f}; F1 {alone:.4f} on one machine, {trained.f1(folder):.4f} trained on Spark"
    )


def executors(folder: Path, scratch: Path) -> str:
    calm = run("onefold", folder, scratch / "calm", "--executors", "2")
    halfway = str(calm.figures["wall"] / 2)
    hit = run("onefold", folder, scratch / "hit", "--executors", "2", "--kill-after", halfway)
    if not hit.figures["killed"]:
        raise SystemExit("the run ended before an executor was killed")
    tables = [("clusters", "id"), ("deduplicated", "cluster_id")]
    same = all(calm.table(*table).equals(hit.table(*table)) for table in tables)
    same &= (calm.output / "model.json").read_text() == (hit.output / "model.json").read_text()
    heap, python = (calm.figures[name] / 1e6 for name in ("driver_heap", "driver_python"))
    return (
        f"driver {heap:.0f} MB of live heap and {python:.0f} MB of Python; {calm.figures['wall']:.0f} s, "
        f"or {hit.figures['wall']:.0f} s with a kill, which changed {'nothing' if same else 'THE RESULT'}"
    )


def speed(folder: Path, scratch: Path) -> str:
    started = time.perf_counter()
    onefold.dedupe(sets.inputs(folder)[0], progress=False).write(scratch / "alone")
    alone = time.perf_counter() - started
    whole, in_steps = (
        run(engine, folder, scratch / engine).figures["wall"] for engine in ("one-task", "onefold")
    )
    return (
        f"one machine {alone:.1f} s; one task {whole:.0f} s, ratio {whole / alone:.1f}; "
        f"in steps {in_steps:.0f} s, ratio {in_steps / alone:.1f}"
    )


def splink(folder: Path, scratch: Path) -> str:
    ours, theirs = (run(engine, folder, scratch / engine) for engine in ("onefold", "splink"))
    seconds, records = ours.figures["wall"], ours.figures["records"]
    stages = ", ".join(f"{stage} {spent:.0f}" for stage, spent in ours.figures["seconds"].items())
    shuffled, kept = (ours.figures[name] / records for name in ("shuffled", "checkpoints"))
    return (
        f"onefold {seconds:.0f} s ({stages}), F1 {ours.f1(folder):.3f}; "
        f"Splink {theirs.figures['wall']:.0f} s, F1 {theirs.f1(folder):.3f}; "
        f"ratio {theirs.figures['wall'] / seconds:.1f}; "
        f"bytes a record: {shuffled:.0f} shuffled, {kept:.0f} in checkpoints"
    )


def main() -> None:
    measures = {measure.__name__: measure for measure in (agreement, executors, speed, splink)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("sets", type=Path, nargs="+", metavar="SET")
    arguments = parser.parse_args()
    for folder in arguments.sets:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"{folder.name}: {measures[arguments.measure](folder, Path(scratch))}", flush=True)


if __name__ == "__main__":
    main()
