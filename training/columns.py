"""Fit the column model, which finds a table's subject and its columns' kinds without their headers.

    python -m training.columns FOLDER --write src/prepare/infer/column_model.json

FOLDER holds the sets that `column_model/kinds.toml` labels. The model learns nothing from a set that
`--without` names, and its accuracy on that set's tables is printed.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import sets
from accuracy import print_header, print_row

from .column_model import networks, tables
from .column_model.networks import Numbers

# The subject is judged from the features that come before this one, as the later ones presume a subject.
FIRST_OF_TABLE = "is_subject"


@dataclass
class Examples:
    """Every field but `names` has an item for each column of each table."""

    names: list[str]
    features: Numbers
    kinds: Numbers
    tables: Numbers
    sources: Numbers
    is_subject: Numbers

    def features_alone(self) -> Numbers:
        return self.features[:, : self.names.index(FIRST_OF_TABLE)]


def measure(binary: str, drawn: list[tables.Table]) -> Examples:
    """Has the binary measure each column of each table, under headers that say nothing."""
    headers = [
        {"lead" if column is table.subject else f"c{at}": column for at, column in enumerate(table.columns)}
        for table in drawn
    ]
    with tempfile.TemporaryDirectory() as scratch:
        paths = [f"{number}.parquet" for number in range(len(drawn))]
        for path, columns in zip(paths, headers, strict=True):
            series = [pl.Series(name, column.values, pl.String) for name, column in columns.items()]
            pl.DataFrame(series).write_parquet(Path(scratch) / path)
        command = [binary, "column-examples", "--subject", "lead", *paths]
        lines = subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    rows = []
    for number, (table, columns, line) in enumerate(zip(drawn, headers, lines, strict=True)):
        for name, features in json.loads(line):
            column = columns[name]
            # Either part of a person's name will do for the subject.
            is_subject = name == "lead" or (table.subject.kind, column.kind) == ("family_name", "given_name")
            # onefold tells countries from regions by looking them up.
            kind = "region" if column.kind == "country" else column.kind
            rows.append(([value for _, value in features], kind, number, table.source, is_subject))
    return Examples([name for name, _ in features], *map(np.array, zip(*rows, strict=True)))


def fit(examples: Examples, steps: int) -> dict[str, Any]:
    """Returns the model's file."""
    kinds, numbers = np.unique(examples.kinds, return_inverse=True)
    return {
        "features": examples.names,
        "subject": networks.fit_subject(
            examples.features_alone(), examples.tables, examples.is_subject, steps
        ),
        "kinds": kinds.tolist(),
        "kind_layers": networks.fit_kinds(examples.features, numbers, len(kinds), steps),
    }


def print_accuracy(model: dict[str, Any], examples: Examples) -> None:
    likeliest = np.asarray(networks.apply(model["kind_layers"], examples.features)).argmax(1)
    columns = pl.DataFrame(
        {
            "source": examples.sources,
            "table": examples.tables,
            "has_kind": np.array(model["kinds"])[likeliest] == examples.kinds,
            "is_subject": examples.is_subject,
            "score": np.asarray(networks.apply(model["subject"], examples.features_alone()))[:, 0],
        }
    ).with_columns(is_chosen=pl.col("score") == pl.col("score").max().over("table"))
    shares = [pl.col("is_subject").filter("is_chosen").mean(), pl.col("has_kind").mean()]
    print_header(["Set", "Subjects found", "Kinds found"])
    for source, subjects, kinds in columns.group_by("source").agg(shares).sort("source").rows():
        print_row([source, f"{subjects:.3f}", f"{kinds:.3f}"])


def share_of(source: tables.Source) -> int:
    """A set gives more tables if it has many columns or countries, or is of products or papers."""
    is_rare = source.columns[0].kind == "text"
    return 1 + len(source.columns) // 4 + (len(source.entities_by_country) > 9) + 2 * is_rare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", type=Path, help="where to save the model")
    parser.add_argument("--without", action="append", default=[], metavar="SET", help="leave this set out")
    parser.add_argument("--tables", type=int, default=200, help="how many tables to make of each set")
    parser.add_argument("--steps", type=int, default=networks.STEPS)
    parser.add_argument("--binary", help="use this binary in place of building the checkout")
    arguments = parser.parse_args()

    binary = str(Path(arguments.binary or sets.build_onefold()).resolve())
    sources = [tables.read(folder) for name in tables.KINDS if (folder := arguments.folder / name).is_dir()]
    taught = [source for source in sources if source.name not in arguments.without]
    pools = tables.pools(taught)

    def examples_of(chosen: list[tables.Source]) -> Examples:
        turns = [source for source in chosen for _ in range(arguments.tables * share_of(source))]
        return measure(binary, [tables.draw(source, pools, seed) for seed, source in enumerate(turns)])

    model = fit(examples_of(taught), arguments.steps)
    if arguments.without:
        print_accuracy(model, examples_of([source for source in sources if source.name in arguments.without]))
    if arguments.write:
        arguments.write.write_text(json.dumps(model, separators=(",", ":"), default=np.ndarray.tolist) + "\n")


if __name__ == "__main__":
    main()
