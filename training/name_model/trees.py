"""Learns the boosted trees that score how alike two organisations' names are.

Sets differ far more in how many of their pairs match, and in what a shared address means, than in which
names look alike. So each set gets offsets that account for everything but the names, and the trees learn
only what the sets have in common. For a user's file, EM does the work of those offsets.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
import polars as pl
from numpy.typing import NDArray

from .examples import PRESETS, Examples, Floats

# A full binary tree: the `features` and `thresholds` of its splits, and the values of its `leaves`. Node n
# leads to node 2n + 1 if its feature is at most its threshold, and otherwise to node 2n + 2.
Tree = dict[str, list[float]]

DEPTH = 4
SPLITS = 2**DEPTH - 1
TREES = 80
LEARNING_RATE = 0.14
# One correcting tree is learned for each of these sizes, and applies to lists of at most that many names.
SHORT_LIST_SIZES = range(290, 50, -10)
PAIRS_PER_SET = 10_000
# Pairs are scored in chunks that fit the processor's cache.
PAIRS_PER_CHUNK = 1 << 15
NEWTON_STEPS = 15
SETTINGS = {
    "objective": "cross_entropy",
    "learning_rate": LEARNING_RATE,
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "max_bin": 31,
    "min_data_in_leaf": 60,
    "lambda_l2": 30,
    "max_delta_step": 2,
    "feature_fraction": 0.5,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}

# A score may only rise with a feature in `RISING`, and only fall with a feature in `FALLING`. These
# constraints keep the trees from learning the accidents of any one set.
RISING = [
    "shared_rarity",
    "shared_share",
    "rarest_shared",
    "commonest_shared",
    "start_rarity",
    "in_order_share",
    "common_start",
    "common_start_share",
    "trigram_containment",
    "trigram_share",
    "greater_extras_in_brackets",
    "shares_distinctive",
    "extras_common_start",
    "may_be_acronym",
    "lesser_cheap_extras",
    "greater_cheap_extras",
    "greater_branch_extra",
]
FALLING = [
    "lesser_extra_rarity",
    "lesser_extra_words",
    "lesser_extra_share",
    "lesser_extra_number",
    "greater_extra_number",
    "shared_owners",
    "edit_share",
    "lesser_unexplained_rarity",
    "greater_unexplained_rarity",
    "lesser_dear_extra",
    "greater_dear_extra",
    "respelt_dear",
    "respelt_in_addresses",
]


@dataclass
class Sample:
    """Some of a set's scored pairs, weighted to stand for all of them."""

    features: Floats
    is_same: Floats
    """The share of each pair's votes that are for a match."""
    weights: Floats
    other_levels: NDArray[np.int32]
    """Each pair's level in every preset but the name, counted from 1, or 0 where it has none."""


def sample(lists: list[Examples]) -> Sample:
    """Draws about `PAIRS_PER_SET` pairs from one list, or from many short lists that count as one set."""
    features, is_scored = lists[0].features, lists[0].is_scored
    weight = pl.col("same") + pl.col("different")
    tables = pl.concat(listed.pairs.select(*features, *PRESETS, "same", "different") for listed in lists)
    pairs = tables.filter(is_scored, weight > 0).collect()
    weights = pairs.select(weight).to_series().to_numpy()
    is_same = pairs["same"].to_numpy() / weights
    # Most pairs are plainly different and teach little, so matches and similar names are drawn more often.
    interest = weights * np.where(is_same > 0, 3, 0.03 + pairs["shared_share"].to_numpy() ** 2)
    chance = np.minimum(1, PAIRS_PER_SET * interest / interest.sum())
    kept = np.random.default_rng(0).random(len(pairs)) < chance
    # A set with many matches has more weight than a set with few, but far less than in proportion.
    set_weight = (1500 / float(pairs["same"].sum())) ** 0.7
    chosen = pairs.filter(kept)
    return Sample(
        features=chosen.select(features).to_numpy(),
        is_same=is_same[kept],
        weights=set_weight * (weights / chance)[kept],
        other_levels=chosen.select(PRESETS[1:]).to_numpy() + 1,
    )


def offsets(pairs: Sample, scores: Floats) -> Floats:
    """Returns what each pair's other levels, and the set's share of matches, add to its name's score.

    The offsets come from a logistic regression on those levels, which is fitted by Newton's method.
    """
    columns = [np.zeros(len(scores), int), *pairs.other_levels.T]
    effects = [np.zeros(column.max() + 1) for column in columns]
    added = np.zeros(len(scores))
    for _ in range(NEWTON_STEPS):
        for column, effect in zip(columns, effects, strict=True):
            chance = 1 / (1 + np.exp(-scores - added))
            slope = np.bincount(column, pairs.weights * (pairs.is_same - chance)) - effect
            step = np.clip(slope / (np.bincount(column, pairs.weights * chance * (1 - chance)) + 1), -1, 1)
            effect += step
            added += step[column]
    return added


def monotone_constraints(features: list[str], rising: Sequence[str], falling: Sequence[str]) -> list[int]:
    """Returns LightGBM's constraint for each feature: 1 to rise, -1 to fall, and 0 for none."""
    if unknown := sorted({*rising, *falling} - {*features}):
        raise ValueError(f"onefold has no features called {unknown}; were they renamed?")
    return [(name in rising) - (name in falling) for name in features]


def boost(
    samples: list[Sample], starts: list[Floats], trees: int, settings: dict[str, Any]
) -> lightgbm.Booster:
    data = lightgbm.Dataset(
        np.vstack([pairs.features for pairs in samples]),
        np.hstack([pairs.is_same for pairs in samples]),
        weight=np.hstack([pairs.weights for pairs in samples]),
        init_score=np.hstack(starts),
    )
    return lightgbm.train(SETTINGS | settings, data, trees)


def fit(samples: list[Sample], short: Sample, features: list[str]) -> list[Tree]:
    """Returns the trees that apply to any list, followed by the trees that correct them in a short list."""
    monotone = {"monotone_constraints": monotone_constraints(features, RISING, FALLING)}
    added = [offsets(pairs, np.zeros(len(pairs.weights))) for pairs in samples]
    # The offsets and the trees depend on each other, so rough trees are fitted twice to settle the offsets.
    for _ in range(2):
        rough = boost(samples, added, TREES // 4, monotone | {"learning_rate": 4 * LEARNING_RATE})
        rough_scores = [score(as_full_trees(rough), pairs.features) for pairs in samples]
        # The average match is given the score zero, so that a cutoff means the same in every model.
        middle = np.average(
            np.hstack(rough_scores), weights=np.hstack([pairs.weights * pairs.is_same for pairs in samples])
        )
        added = [offsets(pairs, raw - middle) for pairs, raw in zip(samples, rough_scores, strict=True)]
    trees = as_full_trees(boost(samples, added, TREES, monotone))

    scores = score(trees, short.features)
    settings = {
        "max_depth": DEPTH - 1,
        "learning_rate": 0.4,
        "min_data_in_leaf": 10,
        "lambda_l2": 5,
        "feature_fraction": 1,
    }
    correcting = boost([short], [scores + offsets(short, scores)], len(SHORT_LIST_SIZES), settings)
    size = features.index("names_in_small_file")
    # Each correcting tree gets a new root, which gives 0 if the list is too long. Later trees have lower
    # limits, so the correction fades as a list grows.
    gated = [
        {
            "split_feature": size,
            "threshold": most,
            "left_child": tree["tree_structure"],
            "right_child": {"leaf_value": 0},
        }
        for tree, most in zip(correcting.dump_model()["tree_info"], SHORT_LIST_SIZES, strict=False)
    ]
    return trees + [as_full_tree(root) for root in gated]


def leaf_by_outcomes() -> NDArray[np.uint8]:
    """Returns the leaf that a pair reaches, for every number whose bit n is the outcome of split n."""
    outcomes = np.arange(1 << SPLITS)
    nodes = np.zeros_like(outcomes)
    for _ in range(DEPTH):
        nodes = 2 * nodes + 1 + (outcomes >> nodes & 1)
    return np.asarray(nodes - SPLITS, np.uint8)


LEAF_BY_OUTCOMES = leaf_by_outcomes()


def score(trees: list[Tree], features: Floats) -> Floats:
    """Returns the sum of the trees for each row of features, exactly as onefold computes it.

    Testing every split on whole columns is several times as fast in NumPy as following each pair down the
    tree. `training/tests/test_agreement.py` compares the result with the binary's.
    """
    scores = np.zeros(len(features), np.float32)
    for start in range(0, len(features), PAIRS_PER_CHUNK):
        chunk = slice(start, start + PAIRS_PER_CHUNK)
        columns = np.ascontiguousarray(features[chunk].T, np.float32)
        for tree in trees:
            outcomes = np.zeros(columns.shape[1], np.uint16)
            for split in reversed(range(SPLITS)):
                outcomes += outcomes
                outcomes += columns[int(tree["features"][split])] > np.float32(tree["thresholds"][split])
            scores[chunk] += np.array(tree["leaves"], np.float32).take(LEAF_BY_OUTCOMES.take(outcomes))
    return scores


def as_full_trees(booster: lightgbm.Booster) -> list[Tree]:
    return [as_full_tree(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]


def as_full_tree(root: dict[str, Any]) -> Tree:
    """Converts a LightGBM tree. A leaf above the last row becomes a split with that leaf on both sides."""
    nodes = [root]
    for split in range(SPLITS):
        parent = nodes[split]
        nodes += [parent.get("left_child", parent), parent.get("right_child", parent)]
    return {
        "features": [node.get("split_feature", 0) for node in nodes[:SPLITS]],
        "thresholds": [float(f"{node.get('threshold', 0):.5g}") for node in nodes[:SPLITS]],
        "leaves": [round(node["leaf_value"], 4) for node in nodes[SPLITS:]],
    }
