"""Time a dedupe with and without rules, side by side, on a generated registry.

python benches/rules.py [--records N | --set FOLDER] [--aliases N] [--runs N] [--binary PATH]

The register is one record in five, and the aliases are names of the registry with their true entities.
Times are medians of runs that take turns.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import polars as pl

import registry
import sets


def write_inputs(folder: Path, aliases: int, scratch: Path) -> None:
    records = pl.read_parquet(sets.inputs(folder)[0])
    records.gather_every(5).write_parquet(scratch / "register.parquet")
    records.filter(pl.int_range(pl.len()) % 5 > 0).write_parquet(scratch / "ledger.parquet")

    named = records.select(sets.AS_TEXT, "name").drop_nulls().join(sets.read_truth(folder), on="id")
    letters = pl.col("name").str.to_lowercase().str.replace_all(r"[^a-z0-9]", "")
    plain = named.filter(pl.col("name").str.contains(r"^[A-Za-z][ -~]*$")).unique("name")
    unshared = plain.filter(pl.col("entity").n_unique().over(letters) == 1).sort("entity", "name")
    listed = unshared.head(aliases).select("name", entity=pl.col("name").first().over("entity"))
    listed.write_csv(scratch / "aliases.csv")


def compare(binary: str, scratch: Path, runs: int) -> None:
    dedupe = [binary, "dedupe", "register.parquet", "ledger.parquet", "-o", "out"]
    options = {
        "None": [],
        "`--distinct` and `--never-across`": ["--distinct", "register", "--never-across", "address_locality"],
        "`--aliases`": ["--aliases", "aliases.csv"],
    }
    seconds: dict[str, list[float]] = {rules: [] for rules in options}
    for _ in range(runs):
        for rules, flags in options.items():
            started = time.perf_counter()
            subprocess.run([*dedupe, *flags], cwd=scratch, check=True, capture_output=True)
            seconds[rules].append(time.perf_counter() - started)
    plain = statistics.median(seconds["None"])
    print("| Rules | Seconds | Ratio |\n| --- | --- | --- |")
    for rules, times in seconds.items():
        print(f"| {rules} | {statistics.median(times):.2f} | {statistics.median(times) / plain:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--set", type=Path, help="a registry with the same columns, instead of a new one")
    parser.add_argument("--aliases", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--binary", help="a built onefold, instead of building one")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.set or Path(scratch) / "registry"
        if not arguments.set:
            registry.generate(arguments.records, folder)
        write_inputs(folder, arguments.aliases, Path(scratch))
        compare(arguments.binary or sets.build_onefold(), Path(scratch), arguments.runs)


if __name__ == "__main__":
    main()
