"""Takes sets' examples, and gives boosted trees that rank pairs of names.

Sets differ far more in how many of their pairs match, and in what a shared address means, than in
which names look alike. So each set has offsets of its own for all but the names. EM finds those
for a user's file, and the trees learn only what the sets have in common.
"""

from dataclasses import dataclass, replace
from typing import Any

import lightgbm
import numpy as np
import polars as pl
from numpy.typing import NDArray

from .examples import PRESETS, Examples, Floats

Tree = dict[str, list[float]]

DEPTH = 4
SPLITS = 2**DEPTH - 1
TREES = 80
LEARNING_RATE = 0.14
# A tree for short lists applies up to each of these numbers of names.
SHORT_LIST_SIZES = range(290, 50, -10)
PAIRS_PER_SET = 10_000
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

# A model that may not bend these learns less of any one set's accidents.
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
]
FALLING = [
    "lesser_extra_rarity",
    "lesser_extra_words",
    "lesser_extra_share",
    "lesser_extra_number",
    "greater_extra_number",
    "shared_owners",
    "edit_share",
]


@dataclass
class Sample:
    """Some of a set's scored pairs, weighted to stand for all."""

    features: Floats
    is_same: Floats
    weights: Floats
    other_levels: NDArray[np.int32]


def sample(examples: Examples) -> Sample:
    weight = pl.col("same") + pl.col("different")
    pairs = examples.pairs.filter(examples.scored, weight > 0)
    weights = pairs.select(weight).to_series().to_numpy()
    is_same = pairs["same"].to_numpy() / weights
    # Most pairs are plainly different, and a few of those teach as much as all.
    interest = weights * np.where(is_same > 0, 3, 0.03 + pairs["shared_share"].to_numpy() ** 2)
    chance = np.minimum(1, PAIRS_PER_SET * interest / interest.sum())
    kept = np.random.default_rng(0).random(len(pairs)) < chance
    # A set with many matches has more say than one with few, but far from in proportion.
    say = (1500 / float(pairs["same"].sum())) ** 0.7
    chosen = pairs.filter(kept)
    other_levels = chosen.select(PRESETS[1:]).to_numpy() + 1
    return Sample(
        chosen.select(examples.features).to_numpy(),
        is_same[kept],
        say * (weights / chance)[kept],
        other_levels,
    )


def pooled(short_lists: list[Examples]) -> Sample:
    """Many short lists as one set."""
    pairs = pl.concat(own.pairs.select(*own.features, *PRESETS, "same", "different") for own in short_lists)
    return sample(replace(short_lists[0], pairs=pairs))


def offsets(own: Sample, scores: Floats) -> Floats:
    """What a logistic regression on a set's other levels adds to each score, by Newton's steps."""
    columns = [np.zeros(len(scores), int), *own.other_levels.T]
    effects = [np.zeros(column.max() + 1) for column in columns]
    added = np.zeros(len(scores))
    for _ in range(15):
        for column, effect in zip(columns, effects, strict=True):
            chance = 1 / (1 + np.exp(-scores - added))
            slope = np.bincount(column, own.weights * (own.is_same - chance)) - effect
            step = np.clip(slope / (np.bincount(column, own.weights * chance * (1 - chance)) + 1), -1, 1)
            effect += step
            added += step[column]
    return added


def boost(
    samples: list[Sample], starts: list[Floats], trees: int, settings: dict[str, Any]
) -> lightgbm.Booster:
    data = lightgbm.Dataset(
        np.vstack([own.features for own in samples]),
        np.hstack([own.is_same for own in samples]),
        weight=np.hstack([own.weights for own in samples]),
        init_score=np.hstack(starts),
    )
    return lightgbm.train(SETTINGS | settings, data, trees)


def fit(samples: list[Sample], short: Sample, features: list[str]) -> list[Tree]:
    """Trees for any list, then those that correct them in a short one."""
    monotone = {"monotone_constraints": [(name in RISING) - (name in FALLING) for name in features]}
    added = [offsets(own, np.zeros(len(own.weights))) for own in samples]
    for _ in range(2):
        rough = boost(samples, added, TREES // 4, monotone | {"learning_rate": 4 * LEARNING_RATE})
        rough_scores = [score(as_full_trees(rough), own.features) for own in samples]
        # Zero is the score of the middling match, so that bands mean the same in every model.
        middle = np.average(
            np.hstack(rough_scores), weights=np.hstack([own.weights * own.is_same for own in samples])
        )
        added = [offsets(own, raw - middle) for own, raw in zip(samples, rough_scores, strict=True)]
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
    # The last tree is the first to fall silent as lists grow.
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


def score(trees: list[Tree], features: Floats) -> Floats:
    """As `src/score/compare/presets/organisation/trees.rs` does."""
    flat, rows = features.ravel(), np.arange(len(features)) * features.shape[1]
    total = np.zeros(len(features), np.float32)
    for tree in trees:
        read, thresholds = np.array(tree["features"]), np.array(tree["thresholds"], np.float32)
        nodes = np.zeros(len(features), int)
        for _ in range(DEPTH):
            nodes = 2 * nodes + 1 + (flat[rows + read[nodes]] > thresholds[nodes])
        total += np.array(tree["leaves"], np.float32)[nodes - SPLITS]
    return total


def as_full_trees(booster: lightgbm.Booster) -> list[Tree]:
    return [as_full_tree(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]


def as_full_tree(root: dict[str, Any]) -> Tree:
    """A leaf above the last row is repeated below a split that changes nothing."""
    nodes = [root]
    for at in range(SPLITS):
        nodes += [nodes[at].get("left_child", nodes[at]), nodes[at].get("right_child", nodes[at])]
    return {
        "features": [node.get("split_feature", 0) for node in nodes[:SPLITS]],
        "thresholds": [float(f"{node.get('threshold', 0):.5g}") for node in nodes[:SPLITS]],
        "leaves": [round(node["leaf_value"], 4) for node in nodes[SPLITS:]],
    }
