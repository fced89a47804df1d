"""Stack real sets into one shuffled CSV registry, to time a run on names that no generator made.

    python benches/stack.py FOLDER SET...

Each set gives its name, street, town, postcode and phone, as `onefold init` finds them. The columns are
called as the generated registry's are, so every benchmark of speed takes the result as a set. Some sets
share organisations and their truths do not know it, so the F1 only shows that a run still does its job.
"""

import argparse
import subprocess
from pathlib import Path

import polars as pl
import tomllib

import sets

COLUMNS = {
    "organisation_name": "name",
    "street": "address_streetAddress",
    "town": "address_locality",
    "postcode": "address_postalCode",
    "phone": "contactPoint_telephone",
}


def common_columns(binary: str, folder: Path) -> pl.DataFrame:
    path = sets.inputs(folder)[0]
    config = subprocess.run([binary, "init", path], check=True, capture_output=True, text=True).stdout
    records = sets.read_flat(path).cast(pl.String)
    chosen: dict[str, str] = {}
    for column, kind in tomllib.loads(config)["columns"].items():
        if kind in COLUMNS and column in records.columns:
            chosen.setdefault(COLUMNS[kind], column)
    records = records.join(sets.read_truth(folder), on="id", how="left", maintain_order="left")
    return records.select(**chosen, entity=f"{folder.name} " + pl.col("entity"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", type=Path, nargs="+", metavar="SET", help="a folder with a truth.csv")
    parser.add_argument("--binary", help="a onefold to use in place of building this checkout")
    arguments = parser.parse_args()
    binary = arguments.binary or sets.build_onefold()
    stacked = pl.concat((common_columns(binary, folder) for folder in arguments.sets), how="diagonal")
    stacked = stacked.sample(fraction=1, shuffle=True, seed=1).with_row_index("id")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    stacked.drop("entity").write_csv(arguments.folder / "records.csv")
    stacked.select("id", "entity").drop_nulls().write_csv(arguments.folder / "truth.csv")


if __name__ == "__main__":
    main()
