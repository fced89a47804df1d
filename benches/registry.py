"""Write the generated registry of `onefold.example` into a folder, with the truth beside it.

python benches/registry.py RECORDS FOLDER [--seed N] [--jsonl]
"""

import argparse
import json
import runpy
from pathlib import Path

# The generator is loaded by its path, so that benchmarks of the command need no built wheel.
EXAMPLE = Path(__file__).parents[1] / "python" / "onefold" / "example.py"


def generate(count: int, folder: Path, seed: int = 1, jsonl: bool = False) -> None:
    records, truth = runpy.run_path(str(EXAMPLE))["registry"](count, seed)
    folder.mkdir(parents=True, exist_ok=True)
    truth.write_csv(folder / "truth.csv")
    if jsonl:
        lines = (json.dumps(row) + "\n" for row in records.iter_rows(named=True))
        (folder / "records.jsonl").write_text("".join(lines))
    else:
        records.write_parquet(folder / "records.parquet", row_group_size=131_072)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("records", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jsonl", action="store_true", help="write JSON Lines instead of Parquet")
    arguments = parser.parse_args()
    generate(arguments.records, arguments.folder, arguments.seed, arguments.jsonl)
