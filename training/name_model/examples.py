"""The candidate pairs of a set, as onefold sees them, labelled from the set's truth.

The hidden command `onefold examples` does the cleaning, blocking and comparing, so a model is trained on
exactly the features that it will later be given.
"""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

import sets

Floats = NDArray[np.floating[Any]]

NAME = "organisation_name"
# A name model holds priors for the comparisons of these presets. Training ignores any other comparison.
PRESETS = [NAME, "legal_form", "place", "contact"]
# A name model holds separate priors for each of these kinds of list.
KINDS = ["organisation", "site", "names_alone"]


class Unusable(Exception):
    """The binary cannot list a set's pairs, usually because the set is not one list of organisations."""


@dataclass
class Examples:
    name: str
    """The name of the set's folder."""
    pairs_file: Path
    """The pairs stay on disk, because those of all sets take gigabytes and every process needs them."""
    features: list[str]
    """The names of the features, in the order in which trees number them."""
    comparisons: dict[str, dict[str, Any]]
    """What the binary says of the comparison of each preset: its levels, its priors and its counts."""
    all_pairs: float
    """How many pairs the set has, whether or not they are candidates."""
    kind: str
    """One of `KINDS`."""

    @property
    def pairs(self) -> pl.LazyFrame:
        """A row for each candidate: its features, its level in each preset, `same` and `different`."""
        return pl.scan_ipc(self.pairs_file)

    @property
    def is_scored(self) -> pl.Expr:
        """Whether the trees score a pair. Equal names, for example, need no score and have no features."""
        return pl.col(self.features[0]).is_not_nan()


def read(binary: str, folder: Path, scratch: Path, options: Sequence[str] = ()) -> Examples:
    """Lists the pairs of the set in `folder`. `options` are further flags for the binary."""
    paths = sets.inputs(folder)
    if len(paths) != 1:
        raise Unusable(f"it has {len(paths)} inputs, not one")
    output = scratch / folder.name
    output.mkdir(parents=True, exist_ok=True)
    command = [binary, "examples", str(paths[0]), str(output), *options]
    done = subprocess.run(command, check=False, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise Unusable(" ".join(done.stderr.split()))

    whole = json.loads((output / "whole.json").read_text())
    presets = [comparison["preset"] for comparison in whole["comparisons"]]
    levels = [
        (pl.col(f"level_{presets.index(preset)}") if preset in presets else pl.lit(-1))
        .cast(pl.Int32)
        .alias(preset)
        for preset in PRESETS
    ]
    records = pl.read_parquet(output / "records.parquet").with_columns(sets.AS_TEXT)
    pairs = pl.read_parquet(output / "pairs.parquet").with_columns(levels)
    with_truth(pairs, records.join(sets.read_truth(folder), on="id")).write_ipc(output / "pairs.arrow")
    (output / "pairs.parquet").unlink()
    comparisons = {preset: whole["comparisons"][presets.index(preset)] for preset in presets}
    kind = whole["level"] if {"place", "contact"} & set(presets) else "names_alone"
    return Examples(folder.name, output / "pairs.arrow", whole["features"], comparisons, whole["pairs"], kind)


def with_truth(pairs: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
    """Adds the columns `same` and `different`: how strongly the truth says that a pair matches, or not.

    A pair is of two profiles, each of which stands for all the records that are equal after cleaning, so
    a pair can be partly both. Each record has one vote, which is shared among its true partners as in
    per-record F1. An entity of a hundred records therefore counts for a hundred votes, not 4,950 pairs.
    """
    sizes = records.group_by("profile").len()
    equal = pairs.filter(pl.col(NAME) == 0, pl.col("left") != pl.col("right"))
    namesakes = pl.concat(
        [
            sizes,
            *(
                equal.select(profile=a, other=b)
                .join(sizes, left_on="other", right_on="profile")
                .drop("other")
                for a, b in (("left", "right"), ("right", "left"))
            ),
        ]
    )
    members = (
        records.with_columns(partners=(pl.len().over("entity") - 1).clip(1))
        .group_by("profile", "entity")
        .agg(pl.len(), pl.col("partners").first())
        .join(namesakes.group_by("profile").agg(namesakes=pl.col("len").sum()), on="profile")
    )
    pairs = pairs.with_row_index("pair")
    both = (
        pairs.select("pair", "left", "right")
        .join(members, left_on="left", right_on="profile")
        .join(members, left_on="right", right_on="profile")
    )
    is_same = pl.col("entity") == pl.col("entity_right")
    is_copy = pl.col("left") == pl.col("right")
    count = pl.col("len") * (pl.col("len_right") - (is_copy & is_same)) / (1 + is_copy)
    # A record that is wrongly put among a hundred records of one name loses one vote, not a hundred.
    weight = sum(
        count / pl.max_horizontal(f"partners{side}", (pl.col(f"namesakes{other_side}") - 1) * ~is_same)
        for side, other_side in (("", "_right"), ("_right", ""))
    )
    weights = both.group_by("pair").agg(same=(weight * is_same).sum(), different=(weight * ~is_same).sum())
    joined = pairs.join(weights, on="pair", how="left", maintain_order="left")
    # Polars sums in no fixed order. Rounding removes the differences, so that training is repeatable.
    return joined.with_columns(pl.col("same", "different").fill_null(0).round(6))
