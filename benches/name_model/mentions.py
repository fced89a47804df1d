"""Takes sets of queries and registers, and gives the trees that weigh a register's name in a query.

They are fitted as they are used: a query's entries and "no entry" share one probability, and each
set starts from its own odds of having an entry. So a score is a likelihood ratio, and EM can find
those odds for a user's file.
"""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import lightgbm
import numpy as np
import polars as pl
from numpy.typing import NDArray

import sets

from .examples import Floats
from .trees import DEPTH, Tree, as_full_trees

TREES = 300
# Where every score starts, since few candidates are right.
START = -4.0
SETTINGS = {
    "learning_rate": 0.16,
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "max_bin": 31,
    "min_data_in_leaf": 150,
    "lambda_l2": 25,
    "max_delta_step": 3,
    "feature_fraction": 0.25,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
RISING = """
shared_rarity rarest_shared common_start start_share_of_query in_order_share_of_query own_town own_area
trigram_share_of_name trigram_share_of_query word_before_is_optional word_after_is_optional query_share
forms_agree lead span_is_clause is_in_capitals is_first_name is_quoted entry_names shared_beside_place
"""
FALLING = """
missing_rarity missing_share missing_number out_of_order span_edit_share edit_share inside_weight
before_weight after_weight word_before_weight word_after_weight near_sibling_mark other_town other_area
other_place_is_near longer_rival shared_is_optional shared_is_place
missing_is_telling word_before_is_telling word_after_is_telling missing_beside_place swapped_weight
"""


@dataclass
class Mentions:
    """A row for each name that a query is weighed against, by query and then by entry."""

    name: str
    features: list[str]
    values: Floats
    queries: NDArray[np.int64]
    entries: NDArray[np.int64]
    is_right: NDArray[np.bool_]
    prior: float
    count: int


def read(binary: str, folder: Path, scratch: Path) -> Mentions:
    file = scratch / f"{folder.name}.parquet"
    command = [binary, "match", *map(str, sets.inputs(folder)), "--examples", "-o", str(file)]
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    truth = sets.read_truth(folder)
    rows = pl.read_parquet(file).with_columns(pl.col("id", "match_id").cast(pl.String))
    features = rows.columns[2:]
    rows = rows.join(truth, on="id", maintain_order="left")
    rows = rows.join(truth, left_on="match_id", right_on="id", how="left", maintain_order="left")
    rows = rows.with_columns(
        is_right=pl.col("entity").eq_missing(pl.col("entity_right")),
        query=pl.col("id").rank("dense").cast(pl.Int64) - 1,
    )
    # Most names are plainly wrong, and those of a few queries teach as much as all.
    is_close = pl.col("lead").rank("ordinal", descending=True).over("query") <= 6
    is_close |= pl.col("trigram_share_of_name") > 0.8
    rows = rows.filter(is_close | pl.col("is_right") | (pl.col("query") % 8 == 0))
    rows = rows.sort("query", "match_id", maintain_order=True)
    count = rows["query"].n_unique()
    found = rows.filter("is_right")["query"].n_unique()
    return Mentions(
        folder.name,
        features,
        rows.select(features).to_numpy(order="c"),
        rows["query"].to_numpy(),
        rows.select(pl.struct("query", "match_id").rle_id().cast(pl.Int64)).to_series().to_numpy(),
        rows["is_right"].to_numpy(),
        float(np.log((found + 1) / (count - found + 1))),
        count,
    )


def starts_of(runs: list[NDArray[np.int64]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Where each run of equal numbers starts, with the sets end to end, and each row's run."""
    is_first = np.hstack([np.diff(own, prepend=-1) != 0 for own in runs])
    return np.flatnonzero(is_first), np.cumsum(is_first) - 1


def fit(all_mentions: list[Mentions], says: list[float]) -> list[Tree]:
    """A set's `say` is what each of its queries weighs."""
    entry_starts, entry_of = starts_of([own.entries for own in all_mentions])
    _, query_of = starts_of([own.queries for own in all_mentions])
    is_right = np.hstack([own.is_right for own in all_mentions])
    sizes = [len(own.values) for own in all_mentions]
    offsets = START + np.repeat([own.prior for own in all_mentions], sizes)
    weights = np.repeat(says, sizes)

    def gradients(scores: Floats, _: lightgbm.Dataset) -> tuple[Floats, Floats]:
        # An entry counts by its best name alone, and names that tie share that.
        is_best = scores == np.maximum.reduceat(scores, entry_starts)[entry_of]
        odds = np.exp(scores + offsets) * is_best / np.bincount(entry_of, is_best)[entry_of]
        chance = odds / (1 + np.bincount(query_of, odds))[query_of]
        wanted = odds * is_right / (np.bincount(query_of, odds * is_right)[query_of] + 1e-300)
        return weights * (chance - wanted), weights * np.maximum(chance * (1 - chance), 1e-6)

    features = all_mentions[0].features
    monotone = [(name in RISING.split()) - (name in FALLING.split()) for name in features]
    data = lightgbm.Dataset(np.vstack([own.values for own in all_mentions]))
    settings = SETTINGS | {"objective": gradients, "monotone_constraints": monotone}
    trees = as_full_trees(lightgbm.train(settings, data, TREES))
    trees[0]["leaves"] = [round(leaf + START, 4) for leaf in trees[0]["leaves"]]
    return trees
