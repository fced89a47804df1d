"""A reviewer who answers from a set's truth, and the options that the benchmarks of review share."""

import argparse
import subprocess
from pathlib import Path

import polars as pl

import sets


def parse_arguments(description: str | None, *parents: argparse.ArgumentParser) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter, parents=parents
    )
    parser.add_argument("sets", type=Path, nargs="+", metavar="SET", help="a folder with a truth.csv")
    parser.add_argument("--group", action="append", default=[], metavar="NAME", help="a set of groups")
    parser.add_argument(
        "--name-models", type=Path, metavar="FOLDER", help="the --keep folder of a retraining"
    )
    parser.add_argument("--binary", help="a onefold to use in place of building this checkout")
    arguments = parser.parse_args()
    arguments.binary = arguments.binary or sets.build_onefold()
    return arguments


def command(arguments: argparse.Namespace, folder: Path, output: Path) -> list[str]:
    """Returns the command that runs a set, under a name model that never saw it if one was given."""
    words = sets.onefold_command(arguments.binary, folder, output)
    if folder.name in arguments.group:
        words += ["--level", "group"]
    model = arguments.name_models and arguments.name_models / f"{folder.name}.json"
    if model and model.exists():
        config = output.with_suffix(".toml")
        config.write_text(f"model.name_model = '{model.resolve()}'")
        words += ["-c", str(config)]
    return words


def run(*words: object) -> None:
    subprocess.run([str(word) for word in words], check=True, capture_output=True)


def answer(file: Path, folder: Path, count: int) -> None:
    """Labels the first pairs of an exported file whose records are both in the truth."""
    entities = dict(sets.read_truth(folder).select("id", "entity").iter_rows())
    left, right = (pl.col(side).replace_strict(entities, default=None) for side in ("id_l", "id_r"))
    is_same = left == right
    label = pl.when(is_same.is_not_null().cum_sum() <= count).then(is_same)
    pl.read_csv(file, infer_schema=False).with_columns(label=label).write_csv(file)
