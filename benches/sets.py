"""Reads the sets that accuracy is measured on, and scores results against their truth.

A set is a folder with `truth.csv` (id, entity) and `records.*`, or `left.*` and `right.*`.
"""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import polars as pl

AS_TEXT = pl.col("id").cast(pl.String)


@dataclass
class Score:
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


def build_onefold(features: str = "") -> str:
    """Builds this checkout in release mode and returns the binary's path."""
    command = ["cargo", "build", "--release", "--quiet", "--message-format=json", f"--features={features}"]
    output = subprocess.run(command, cwd=Path(__file__).parent, check=True, stdout=subprocess.PIPE).stdout
    artifacts = (json.loads(line).get("executable") for line in output.splitlines())
    return str(next(filter(None, artifacts)))


def inputs(folder: Path) -> list[Path]:
    return [path for stem in ("records", "left", "right") for path in sorted(folder.glob(f"{stem}.*"))]


def onefold_command(binary: str, folder: Path, output: Path) -> list[str]:
    paths = [str(path) for path in inputs(folder)]
    verb = ["dedupe"] if len(paths) == 1 else ["link", "--one-to-one"]
    return [binary, *verb, *paths, "-o", str(output)]


def read_flat(path: Path) -> pl.DataFrame:
    if path.suffix == ".csv":
        return pl.read_csv(path, infer_schema=False)
    table = pl.read_ndjson(path) if path.suffix == ".jsonl" else pl.read_parquet(path)
    structs = [name for name, kind in table.schema.items() if kind == pl.Struct]
    return table.with_columns(pl.col(name).name.prefix_fields(f"{name}_") for name in structs).unnest(structs)


def read_truth(folder: Path) -> pl.DataFrame:
    return pl.read_csv(folder / "truth.csv", infer_schema=False)


def score(clusters: Path, folder: Path) -> Score:
    """Returns pairwise precision and recall, over the records that the truth lists."""
    found = read_truth(folder).join(pl.read_parquet(clusters).with_columns(AS_TEXT), on="id")
    right = pairs(found, "entity", "cluster_id")
    return Score(right / max(pairs(found, "cluster_id"), 1), right / max(pairs(found, "entity"), 1))


def record_score(clusters: Path, folder: Path) -> Score:
    """Returns the mean of each record's precision and recall, over the records that have any pairs."""
    found = read_truth(folder).join(pl.read_parquet(clusters).with_columns(AS_TEXT), on="id")
    right = pl.len().over("entity", "cluster_id") - 1
    partners = [pl.len().over(key) - 1 for key in ("cluster_id", "entity")]
    return Score(
        *(found.select((right / count).filter(count > 0).mean()).item() or 0.0 for count in partners)
    )


def pairs(records: pl.DataFrame, *keys: str) -> int:
    """Counts the pairs of records that agree on the keys."""
    sizes = records.group_by(keys).len()["len"].cast(pl.Int64)
    return int((sizes * (sizes - 1) // 2).sum())


def write_register_set(queries: pl.DataFrame, register: pl.DataFrame, folder: Path) -> Path:
    """Writes queries and a register as a set. Both have a column `entity`, which only the truth keeps."""
    folder.mkdir(parents=True, exist_ok=True)
    sides = {"left": queries.with_row_index("id"), "right": register.with_row_index("id", len(queries))}
    for name, side in sides.items():
        side.drop("entity").write_parquet(folder / f"{name}.parquet")
    pl.concat(side.select("id", "entity") for side in sides.values()).write_csv(folder / "truth.csv")
    return folder


def match_score(matches: Path, folder: Path) -> Score:
    """Returns the share of matches that are right, and the share of queries with an entry that get it."""
    truth = read_truth(folder)
    found = pl.read_parquet(matches).with_columns(pl.col("id", "match_id").cast(pl.String))
    registered = truth.join(found, on="id", how="anti")
    found = found.join(truth, on="id").join(registered, left_on="match_id", right_on="id", how="left")
    right = len(found.filter(pl.col("entity") == pl.col("entity_right")))
    with_entry = len(found.join(registered, on="entity", how="semi"))
    return Score(right / max(found["match_id"].count(), 1), right / max(with_entry, 1))
