"""Change each set's columns in ways that should cost nothing or should help, and print what they do.

    python benches/columns.py SET... [--group NAME] [--name-models FOLDER]

`Disguised` has the headers c1, c2, ... in reverse order, beside a payer, an amount, a date and a batch
number. `Two more` has a sector and a founding year, each the entity's own in 92% of its records.
"""

import argparse
import json
import random
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import polars as pl

import oracle
import sets
from accuracy import print_header, print_row

PAYERS = [
    f"{place} {body}" for place in ("Wexcombe", "Tarn", "Orrell") for body in ("Council", "Health Board")
]
SECTORS = [f"{trade} {kind}" for trade in "Farm Metal Food Care Rail Data Arts".split() for kind in "ABCD"]
KEPT = 0.92

Change = Callable[[pl.DataFrame, list[str | None]], pl.DataFrame]


def disguised(records: pl.DataFrame, _: list[str | None]) -> pl.DataFrame:
    dice, rows = random.Random(1), range(len(records))
    days = [dice.randrange(365) for _ in rows]
    wider = records.drop("id").with_columns(
        payer=pl.Series(dice.choices(PAYERS, k=len(records))),
        amount=pl.Series([f"{dice.lognormvariate(8, 1.5):.2f}" for _ in rows]),
        day=pl.Series([str(date(2025, 1, 1) + timedelta(day)) for day in days]),
        batch=pl.Series([str(40_000 + 3 * day + dice.randrange(3)) for day in days]),
    )
    hidden = (pl.col(name).alias(f"c{number}") for number, name in enumerate(reversed(wider.columns), 1))
    return wider.select(records["id"], *hidden)


def with_two_more(records: pl.DataFrame, entities: list[str | None]) -> pl.DataFrame:
    dice = random.Random(1)

    def column(choices: list[str]) -> pl.Series:
        usual = {entity: dice.choice(choices) for entity in entities}
        values = (usual[entity] if dice.random() < KEPT else dice.choice(choices) for entity in entities)
        # A record that the truth does not list gets a blank.
        return pl.Series([entity and value for entity, value in zip(entities, values, strict=True)])

    return records.with_columns(
        sector=column(SECTORS), founded=column([str(year) for year in range(1950, 2020)])
    )


CHANGES: dict[str, Change] = {
    "As it is": lambda records, _: records,
    "Disguised": disguised,
    "Two more": with_two_more,
}


def measure(arguments: argparse.Namespace, folder: Path) -> list[str]:
    records = sets.read_flat(sets.inputs(folder)[0]).with_columns(sets.AS_TEXT)
    known = records.join(sets.read_truth(folder), on="id", how="left", maintain_order="left")
    entities = known["entity"].to_list()
    cells = [folder.name]
    with tempfile.TemporaryDirectory() as scratch:
        output, changed = Path(scratch) / "out", Path(scratch) / folder.name
        changed.mkdir()
        for change in CHANGES.values():
            change(records, entities).write_parquet(changed / "records.parquet")
            oracle.run(*oracle.command(arguments, changed, output))
            verdict = json.loads((output / "summary.json").read_text())["verdict"]
            cells.append(f"{sets.record_score(output / 'clusters.parquet', folder).f1:.3f} {verdict}")
            shutil.rmtree(output)
    return cells


def main() -> None:
    arguments = oracle.parse_arguments(__doc__)
    print_header(["Set", *CHANGES])
    with ThreadPoolExecutor(2) as pool:
        for cells in pool.map(lambda folder: measure(arguments, folder), arguments.sets):
            print_row(cells)


if __name__ == "__main__":
    main()
