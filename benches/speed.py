"""Generate a registry, run onefold and Splink on it, and print time, memory and F1 side by side.

python benches/speed.py [--records N | --set FOLDER] [--without-splink]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import sets

HERE = Path(__file__).parent


@dataclass
class Cost:
    seconds: float
    gigabytes: float


def cost_of(command: list[str]) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - started, usage.ru_maxrss * unit / 1e9)


def compare(folder: Path, scratch: Path, with_splink: bool) -> None:
    command = sets.onefold_command(sets.build_onefold(), folder, scratch)
    runs = {"onefold, 1 thread": (cost_of([*command, "--threads", "1"]), scratch / "clusters.parquet")}
    runs["onefold"] = (cost_of(command), scratch / "clusters.parquet")
    if with_splink:
        clusters = scratch / "splink.parquet"
        job = [sys.executable, str(HERE / "splink_job.py"), str(sets.inputs(folder)[0]), str(clusters)]
        runs["Splink"] = (cost_of(job), clusters)

    ours = runs["onefold"][0]
    print("| Run | Seconds | Ratio | Peak GB | Ratio | F1 |\n|" + " --- |" * 6)
    for name, (cost, clusters) in runs.items():
        seconds = f"{cost.seconds:.1f} | {cost.seconds / ours.seconds:.2f}"
        memory = f"{cost.gigabytes:.2f} | {cost.gigabytes / ours.gigabytes:.2f}"
        print(f"| {name} | {seconds} | {memory} | {sets.score(clusters, folder).f1:.3f} |")
    stages = json.loads((scratch / "summary.json").read_text())["seconds"]
    print("\nSeconds per stage:", ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in stages.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--set", type=Path, help="a registry with the same columns, instead of a new one")
    parser.add_argument("--without-splink", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.set or Path(scratch) / "registry"
        if not arguments.set:
            # In a process of its own, since a child's peak memory starts from its parent's.
            generator = [sys.executable, str(HERE / "registry.py"), str(arguments.records), str(folder)]
            subprocess.run(generator, check=True)
        compare(folder, Path(scratch), not arguments.without_splink)


if __name__ == "__main__":
    main()
