"""Learns the trees with which `onefold match` scores a register's name against a query.

The mention trees and the trees for other names differ only in the sets that they learn from.

The trees are fitted in the way that they are used: a query's candidate entries and the answer "no entry"
share one probability, and each set starts from its own odds that a query has an entry. So a score is a
likelihood ratio, and EM can find those odds for a user's file.
"""

import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import lightgbm
import numpy as np
import polars as pl
from numpy.typing import NDArray

import sets

from .examples import Floats
from .trees import DEPTH, Tree, as_full_trees, monotone_constraints, score

# Every score starts this low, since few candidates are the right entry.
START = -4.0
# onefold reads a query as another name only if no mention in it has more than this match weight, in bits.
# `src/score/compare/mention/weigh.rs` has the same number.
SURE_MENTION = 3.0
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
# A score may only rise with a feature in `RISING`, and only fall with a feature in `FALLING`.
RISING = """
shared_rarity rarest_shared common_start start_share_of_query in_order_share_of_query own_town own_area
trigram_share_of_name trigram_share_of_query word_before_is_optional word_after_is_optional query_share
forms_agree lead span_is_clause is_in_capitals is_first_name is_quoted entry_names shared_beside_place
cosine cosine_lead gram_share_of_name gram_share_of_query unrivalled_weight query_start_is_paired
"""
FALLING = """
missing_rarity missing_share missing_number out_of_order span_edit_share edit_share inside_weight
before_weight after_weight word_before_weight word_after_weight near_sibling_mark other_town other_area
other_place_is_near longer_rival shared_is_optional shared_is_place
missing_is_telling word_before_is_telling word_after_is_telling missing_beside_place swapped_weight
heaviest_extra heaviest_known_extra extras_of_rivals fewest_holders
"""


@dataclass
class Mentions:
    """The examples of one set: a row for each name that a query is compared with, by query and entry."""

    features: list[str]
    values: Floats
    queries: NDArray[np.int64]
    """The number of each row's query."""
    entries: NDArray[np.int64]
    """A number that the rows of one query and one entry share. An entry may have several names."""
    is_right: NDArray[np.bool_]

    @property
    def query_count(self) -> int:
        return len(np.unique(self.queries))

    @property
    def prior(self) -> float:
        """The log odds that a query's right entry is among its candidates."""
        found = len(np.unique(self.queries[self.is_right]))
        return float(np.log((found + 1) / (self.query_count - found + 1)))

    def without_sure(self, mention_trees: list[Tree]) -> "Mentions":
        """Returns the examples of the queries in which the trees find no sure mention."""
        is_sure = score(mention_trees, self.values) > SURE_MENTION * np.log(2)
        kept = ~np.isin(self.queries, self.queries[is_sure])
        return replace(
            self,
            values=self.values[kept],
            queries=self.queries[kept],
            entries=self.entries[kept],
            is_right=self.is_right[kept],
        )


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
    # Most candidates are plainly wrong and teach little, so those are kept for only one query in eight.
    is_close = pl.col("lead").rank("ordinal", descending=True).over("query") <= 6
    is_close |= pl.col("trigram_share_of_name") > 0.8
    rows = rows.filter(is_close | pl.col("is_right") | (pl.col("query") % 8 == 0))
    rows = rows.sort("query", "match_id", maintain_order=True)
    return Mentions(
        features,
        rows.select(features).to_numpy(order="c"),
        rows["query"].to_numpy(),
        rows.select(pl.struct("query", "match_id").rle_id().cast(pl.Int64)).to_series().to_numpy(),
        rows["is_right"].to_numpy(),
    )


def starts_of(runs: list[NDArray[np.int64]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Lays the arrays end to end. Returns where each run of equal numbers starts, and each row's run."""
    is_first = np.hstack([np.diff(numbers, prepend=-1) != 0 for numbers in runs])
    return np.flatnonzero(is_first), np.cumsum(is_first) - 1


def fit(query_sets: list[Mentions], query_weights: list[float], tree_count: int) -> list[Tree]:
    """Learns the trees. `query_weights` has, for each set, the weight of one of its queries."""
    entry_starts, entry_of = starts_of([mentions.entries for mentions in query_sets])
    _, query_of = starts_of([mentions.queries for mentions in query_sets])
    is_right = np.hstack([mentions.is_right for mentions in query_sets])
    sizes = [len(mentions.values) for mentions in query_sets]
    offsets = START + np.repeat([mentions.prior for mentions in query_sets], sizes)
    weights = np.repeat(query_weights, sizes)

    def gradients(scores: Floats, _: lightgbm.Dataset) -> tuple[Floats, Floats]:
        # Only an entry's best-scoring name counts. Names that tie for best share the entry's odds equally.
        is_best = scores == np.maximum.reduceat(scores, entry_starts)[entry_of]
        odds = np.exp(scores + offsets) * is_best / np.bincount(entry_of, is_best)[entry_of]
        chance = odds / (1 + np.bincount(query_of, odds))[query_of]
        wanted = odds * is_right / (np.bincount(query_of, odds * is_right)[query_of] + 1e-300)
        return weights * (chance - wanted), weights * np.maximum(chance * (1 - chance), 1e-6)

    features = query_sets[0].features
    monotone = monotone_constraints(features, RISING.split(), FALLING.split())
    data = lightgbm.Dataset(np.vstack([mentions.values for mentions in query_sets]))
    settings = SETTINGS | {"objective": gradients, "monotone_constraints": monotone}
    trees = as_full_trees(lightgbm.train(settings, data, tree_count))
    trees[0]["leaves"] = [round(leaf + START, 4) for leaf in trees[0]["leaves"]]
    return trees
