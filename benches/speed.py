"""Run onefold and Splink on a registry, and print time and memory side by side.

python benches/speed.py [--records N | --set FOLDER] [--repeats N] [--without-splink]

Splink runs in each set-up of splink_job.py. The runs take turns, and each figure is a median. F1 is per
record.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path

import sets

HERE = Path(__file__).parent


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    gigabytes: float

    @staticmethod
    def median(costs: Iterable["Cost"]) -> "Cost":
        return Cost(*map(statistics.median, zip(*map(astuple, costs), strict=True)))


def cost_of(command: list[str], folder: Path | None = None) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        messages = process.stderr.read().decode() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{messages}{' '.join(command)} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e9)


def compare(folder: Path, scratch: Path, arguments: argparse.Namespace) -> None:
    output = scratch / "out"
    command = sets.onefold_command(arguments.binary or sets.build_onefold(), folder, output)
    ours = output / "clusters.parquet"
    jobs = {"`dedupe`, 1 thread": ([*command, "--threads", "1"], ours), "`dedupe`": (command, ours)}
    for set_up in () if arguments.without_splink else ("bare", "lean", "fuzzy"):
        theirs = scratch / f"{set_up}.parquet"
        job = [sys.executable, str(HERE / "splink_job.py"), str(sets.inputs(folder)[0]), str(theirs)]
        jobs[f"Splink, {set_up}"] = ([*job, "--set-up", set_up], theirs)
    rounds = [{name: cost_of(words) for name, (words, _) in jobs.items()} for _ in range(arguments.repeats)]
    runs = {name: (Cost.median(costs[name] for costs in rounds), jobs[name][1]) for name in jobs}

    usual = runs["`dedupe`"][0]
    print("| Run | Seconds | Ratio | Peak GB | Ratio | F1 |\n|" + " --- |" * 6)
    for name, (cost, clusters) in runs.items():
        seconds = f"{cost.seconds:.1f} | {cost.seconds / usual.seconds:.2f}"
        memory = f"{cost.gigabytes:.2f} | {cost.gigabytes / usual.gigabytes:.2f}"
        f1 = f"{sets.record_score(clusters, folder).f1:.3f}"
        print(f"| {name} | {seconds} | {memory} | {f1} |")
    stages = json.loads((output / "summary.json").read_text())["seconds"]
    print("\nSeconds per stage:", ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in stages.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--set", type=Path, help="a registry with the same columns, instead of a new one")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--binary", help="a onefold to use in place of building this checkout")
    parser.add_argument("--without-splink", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.set or Path(scratch) / "registry"
        if not arguments.set:
            # Another process generates the set, because a child's peak memory starts from this process's.
            generator = [sys.executable, str(HERE / "registry.py"), str(arguments.records), str(folder)]
            subprocess.run(generator, check=True)
        compare(folder, Path(scratch), arguments)


if __name__ == "__main__":
    main()
