"""Counts the pairs of a set by pattern, which is all that EM needs to know of them.

A pattern is a pair's level in each comparison, together with how common its agreeing values are. A million
pairs fall into a few hundred patterns, so EM can be run thousands of times while priors are learned.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from . import trees
from .examples import KINDS, NAME, PRESETS, Examples, Floats

# These scores divide pairs of names into bands, and each band is a level. Respelt names differ by typos,
# word order or abbreviation, and alike names differ by whole words.
RESPELT_CUTOFFS = [1.2, -0.2, -1.6, -3.0]
ALIKE_CUTOFFS = [1.6, 0.8, 0.0, -0.8, -1.6, -2.4, -3.2, -4.0, -5.0, -6.2]

# The name's levels are `equal`, the respelt bands, the alike bands, and three that rules decide.
EQUAL = 0
SUREST_RESPELT = 1
FIRST_ALIKE = SUREST_RESPELT + len(RESPELT_CUTOFFS) + 1
RELATED_BODY = FIRST_ALIKE + len(ALIKE_CUTOFFS) + 1
NUMBERS_CONFLICT = RELATED_BODY + 1
NOTHING = NUMBERS_CONFLICT + 1

# The levels of all presets are numbered end to end. `SIZES` says how many levels each preset has.
SIZES = {NAME: NOTHING + 1, "legal_form": 2, "place": 10, "contact": 5}
STARTS = dict(zip(PRESETS, np.cumsum([0, *SIZES.values()]).tolist(), strict=False))
PRESET_OF_LEVEL = np.repeat(np.arange(len(PRESETS)), list(SIZES.values()))
LEVELS = len(PRESET_OF_LEVEL)
IS_NAME = PRESET_OF_LEVEL == PRESETS.index(NAME)

# A family is a group of levels whose assumed shares sum to 1. Each preset is one family, except `place`,
# whose levels for pairs with streets are one family and whose levels for pairs without are another.
PLACE_LEVELS_WITH_STREETS = 6
FAMILY = PRESET_OF_LEVEL + len(PRESETS) * (
    (PRESET_OF_LEVEL == PRESETS.index("place"))
    & (np.arange(LEVELS) >= STARTS["place"] + PLACE_LEVELS_WITH_STREETS)
)
# Multiplying by one of these matrices replaces each level's number by the sum over its preset or family.
SAME_PRESET = (PRESET_OF_LEVEL[:, None] == PRESET_OF_LEVEL).astype(np.float32)
SAME_FAMILY = (FAMILY[:, None] == FAMILY).astype(np.float32)

# The share of a level that a class is assumed never to have.
NEVER = 1e-6
MOST_PATTERNS = 320


class Patterns(NamedTuple):
    """The patterns of one set. After `stacked`, every field has a further first axis for the sets."""

    levels: Any
    """A row for each pattern, with 1 in the column of each level that the pattern has."""
    counts: Any
    """How many candidate pairs have each pattern."""
    commonness: Any
    """How much more often than usual each pattern's values agree by chance."""
    same: Any
    """Each pattern's share of the truth's votes for a match."""
    different: Any
    """Each pattern's votes against a match, on the scale of `same`."""
    rest: Any
    """How many of the pairs that are not candidates have each level."""
    chance: Any
    """The share of all pairs that have each level."""
    family_shares: Any
    """For each level, the share of its preset's pairs that fall in the level's family."""
    pinned_m: Any
    """The fixed m of each level, or 0 where EM estimates it."""
    all_pairs: Any
    """How many pairs the set has, whether or not they are candidates."""
    kind: Any
    """The position in `KINDS` of the set's kind of list."""


def name_levels(examples: Examples, name_trees: list[trees.Tree]) -> NDArray[np.int32]:
    """Returns the level that onefold would give each pair's names under `name_trees`, or -1 for none."""
    pairs = examples.pairs.select(NAME, is_scored=examples.is_scored).collect()
    levels = pairs[NAME].to_numpy().copy()
    # The model that the binary used may have another number of bands, which moves the last three levels.
    levels[levels > SUREST_RESPELT] += SIZES[NAME] - len(examples.comparisons[NAME]["levels"])

    scored = examples.pairs.select("is_respelt", *examples.features).filter(examples.is_scored).collect()
    scores = trees.score(name_trees, scored.drop("is_respelt").to_numpy(order="fortran"))
    # Cutoffs are compared in 32 bits, as in Rust, or a score that equals a cutoff could fall below it.
    respelt_band, alike_band = (
        (scores < np.array(cutoffs, np.float32)[:, None]).sum(axis=0)
        for cutoffs in (RESPELT_CUTOFFS, ALIKE_CUTOFFS)
    )
    levels[pairs["is_scored"].to_numpy()] = np.where(
        scored["is_respelt"].to_numpy(), SUREST_RESPELT + respelt_band, FIRST_ALIKE + alike_band
    )
    return levels


def count(examples: Examples, name_trees: list[trees.Tree], most: int = MOST_PATTERNS) -> Patterns:
    """Counts a set's patterns under `name_trees`.

    JAX needs arrays of one size, so only the `most` weightiest patterns are kept, and a set that has fewer
    is padded with patterns of no pairs.
    """
    counted = (
        examples.pairs.select(*PRESETS, "count", "commonness", "same", "different")
        .collect()
        .with_columns(
            pl.Series(NAME, name_levels(examples, name_trees)),
            # onefold rounds commonness to the nearest power of four before it counts patterns.
            commonness=4 ** (pl.col("commonness").log(4) + 0.5).floor(),
        )
        .group_by(*PRESETS, "commonness")
        .agg(pl.col("count", "same", "different").cast(pl.Float64).sum().round(4))
        .sort(pl.col("count").sqrt() + pl.col("same"), *PRESETS, "commonness", descending=True)
        .head(most)
    )
    levels = np.zeros((most, LEVELS))
    rest, pinned_m = np.zeros((2, LEVELS))
    chance, family_shares = np.ones((2, LEVELS))
    pinned_m[[RELATED_BODY, NUMBERS_CONFLICT]] = NEVER
    for preset, start in STARTS.items():
        preset_levels = counted[preset].to_numpy()
        has_level = preset_levels >= 0
        levels[np.flatnonzero(has_level), start + preset_levels[has_level]] = 1
        comparison = examples.comparisons.get(preset)
        if comparison and preset != NAME:
            span = slice(start, start + SIZES[preset])
            rest[span], chance[span] = comparison["rest"], comparison["chance"]
            family_shares[span] = np.array(comparison["shares"][0]) @ SAME_FAMILY[span, span]
            for level, pin in comparison["pinned_m"]:
                pinned_m[start + level] = pin

    def padded(column: str) -> Floats:
        return np.pad(counted[column].to_numpy(), (0, most - len(counted)))

    votes = max(float(counted["same"].sum()), 1)
    return Patterns(
        levels=levels,
        counts=padded("count"),
        commonness=np.maximum(padded("commonness"), 1e-9),
        same=padded("same") / votes,
        different=padded("different") / votes,
        rest=rest,
        chance=chance,
        family_shares=family_shares,
        pinned_m=pinned_m,
        all_pairs=examples.all_pairs,
        kind=KINDS.index(examples.kind),
    )


def stacked(patterns_by_set: list[Patterns]) -> Patterns:
    return Patterns(*(np.array(parts, np.float32) for parts in zip(*patterns_by_set, strict=True)))
