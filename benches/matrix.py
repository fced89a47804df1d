"""Time every command through the command line and Python, in each input and output format.

    python benches/matrix.py [SET...] [--records N...] [--only TEXT...] [--repeats N]

Without sets, registries of 10,000, 200,000 and a million records are generated. The jobs take turns,
and each figure is a median. A ratio is to `dedupe` from Parquet to Parquet on the same records. `link`
and `match` set one half of the records against the other. The jobs in Python need the package installed.
`lookup.py` times `serve`, and `store.py` times PostgreSQL.
"""

import argparse
import importlib.util
import multiprocessing
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from speed import Cost, cost_of

import sets

USUAL = "dedupe"
MOST_IN_A_SHEET = 200_000
# A night's batch is one record in this many.
NIGHT = 100
# A job that changes the store works on a copy.
STORE = ("store.db", "out.db")


@dataclass
class Job:
    name: str
    words: list[str]
    # A file or a folder that each run needs a fresh copy of, and the name of that copy.
    copied: tuple[str, str] | None = None


def write_inputs(folder: Path, scratch: Path) -> None:
    source = sets.inputs(folder)[0]
    flat = sets.read_flat(source)
    records = pl.read_parquet(source) if source.suffix == ".parquet" else flat
    records.write_parquet(scratch / "records.parquet")
    records.write_ipc(scratch / "records.arrow")
    records.write_ndjson(scratch / "records.jsonl")
    records.write_json(scratch / "records.json")
    flat.write_csv(scratch / "records.csv")
    if len(flat) <= MOST_IN_A_SHEET:
        flat.write_excel(scratch / "records.xlsx")
    position = pl.int_range(pl.len())
    parts = {
        "left": position % 2 == 0,
        "right": position % 2 == 1,
        "stored": position % NIGHT != 0,
        "night": position % NIGHT == 0,
    }
    for name, is_in in parts.items():
        records.filter(is_in).write_parquet(scratch / f"{name}.parquet")
    shutil.copy(folder / "truth.csv", scratch)


def command_jobs(binary: str, records: int, ids: list[str]) -> list[Job]:
    def job(name: str, arguments: str, copied: tuple[str, str] | None = None) -> Job:
        return Job(name, [binary, "--quiet", *arguments.split()], copied)

    sheets = ["xlsx"] if records <= MOST_IN_A_SHEET else []
    return [
        job(USUAL, "dedupe records.parquet -o out"),
        *(
            job(f"dedupe from {kind}", f"dedupe records.{kind} -o out")
            for kind in ("csv", "jsonl", "json", "arrow", *sheets)
        ),
        *(
            job(f"dedupe to {kind}", f"dedupe records.parquet -o out --output-format {kind}")
            for kind in ("csv", "jsonl", *sheets)
        ),
        job("dedupe --members", "dedupe records.parquet -o out --members"),
        job("init", "init records.parquet"),
        job("link", "link left.parquet right.parquet -o out"),
        job("match", "match left.parquet right.parquet -o out"),
        job("explain", f"explain run {ids[0]} {ids[1]}"),
        job("evaluate", "evaluate run --truth truth.csv"),
        job("review --export", "review run --export out.csv --count 100"),
        job("sync, first", "sync stored.parquet --store out.db"),
        job("sync, a night", "sync night.parquet --source stored --store out.db", STORE),
        job("status", "status --store store.db"),
        job("runs", "runs --store store.db"),
        job("history", f"history {ids[1]} --store store.db"),
        job("changes", "changes --store store.db -o out.parquet"),
        job("feed", "feed --store store.db --since 0 -o out.parquet"),
        job("override", "override --store out.db 1 name Orr", STORE),
        job("erase", f"erase {ids[1]} --store out.db", STORE),
        job("undo", "undo --store out.db", ("synced.db", "out.db")),
    ]


def python_jobs() -> list[Job]:
    def job(name: str, code: str, copied: tuple[str, str] | None = None) -> Job:
        start = "import onefold; from polars import read_parquet as read"
        return Job(f"Python: {name}", [sys.executable, "-W", "ignore", "-c", f"{start}; {code}"], copied)

    halves = "read('left.parquet'), read('right.parquet'), progress=False"
    night = "read('night.parquet'), 'out.db', source='stored', tables=False, progress=False"
    return [
        job("import", "pass"),
        job("dedupe a file", "onefold.dedupe('records.parquet', progress=False).write('out')"),
        job("dedupe a frame", "onefold.dedupe(read('records.parquet'), progress=False).deduplicated"),
        job("link", f"onefold.link({halves}).clusters"),
        job("match", f"onefold.match({halves}).matches"),
        job("evaluate", "onefold.evaluate('run', 'truth.csv')"),
        job("sync, a night", f"onefold.sync({night})", STORE),
    ]


def run(job: Job, scratch: Path) -> Cost:
    shutil.rmtree(scratch / "out", ignore_errors=True)
    for left_over in scratch.glob("out.*"):
        left_over.unlink()
    if job.copied:
        shutil.copy(*(scratch / name for name in job.copied))
    return cost_of(job.words, scratch)


def print_times(folder: Path, arguments: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # Another process writes the inputs, because a child's peak memory starts from this process's.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(write_inputs, (folder, scratch))
        records = pl.scan_parquet(scratch / "records.parquet")
        count = records.select(pl.len()).collect().item()
        ids = records.select(sets.AS_TEXT).head(2).collect()["id"].to_list()
        jobs = command_jobs(arguments.binary, count, ids)
        jobs += python_jobs() if importlib.util.find_spec("onefold") else []
        jobs = [job for job in jobs if job.name == USUAL or any(text in job.name for text in arguments.only)]
        for words in ("dedupe records.parquet -o run", "sync stored.parquet --store store.db"):
            cost_of([arguments.binary, "--quiet", *words.split()], scratch)
        shutil.copy(scratch / "store.db", scratch / "synced.db")
        night = "--quiet sync night.parquet --source stored --store synced.db"
        cost_of([arguments.binary, *night.split()], scratch)
        rounds = [[run(job, scratch) for job in jobs] for _ in range(arguments.repeats)]

    print(
        f"\n| `{folder.name}`, {count:,} records | Seconds | Ratio | CPU-seconds | Peak GB |\n|"
        + " --- |" * 5
    )
    usual = statistics.median(costs[0].seconds for costs in rounds)
    for job, costs in zip(jobs, zip(*rounds, strict=True), strict=True):
        cost = Cost.median(costs)
        figures = (cost.seconds, cost.seconds / usual, cost.cpu_seconds, cost.gigabytes)
        print(f"| {job.name} |", *(f"{figure:.2f} |" for figure in figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "sets", type=Path, nargs="*", metavar="SET", help="a folder with records and a truth.csv"
    )
    parser.add_argument("--records", type=int, nargs="+", default=[10_000, 200_000, 1_000_000], metavar="N")
    parser.add_argument("--only", nargs="+", default=[""], metavar="TEXT", help="a part of a job's name")
    parser.add_argument("--repeats", type=int, default=3, metavar="N")
    parser.add_argument("--binary", help="a onefold to use in place of building this checkout")
    arguments = parser.parse_args()
    arguments.binary = arguments.binary or sets.build_onefold()
    for folder in arguments.sets:
        print_times(folder.resolve(), arguments)
    for records in [] if arguments.sets else arguments.records:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "registry"
            generator = Path(__file__).with_name("registry.py")
            subprocess.run([sys.executable, generator, str(records), folder], check=True)
            print_times(folder, arguments)


if __name__ == "__main__":
    main()
