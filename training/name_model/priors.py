"""Learns the priors from which EM, given no labels, comes closest to the truth.

EM is run on each set, its probabilities are compared with the truth, and the priors are moved down the
gradient of that loss. So what is learned is how far to trust each assumption in a file that has no labels.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from .em import LOOK_ALIKE, OWN_ADDRESS, SISTER, UNRELATED, Priors, later_level_weights, log_odds, shares_of
from .examples import KINDS, NAME, PRESETS, Examples, Floats
from .patterns import (
    ALIKE_CUTOFFS,
    EQUAL,
    FIRST_ALIKE,
    IS_NAME,
    LEVELS,
    NEVER,
    NOTHING,
    PRESET_OF_LEVEL,
    RELATED_BODY,
    SAME_FAMILY,
    SIZES,
    SUREST_RESPELT,
    Patterns,
    stacked,
)

SHORT_LISTS_PER_STEP = 16
# Clustering by average linkage holds doubtful pairs back, so a missed match costs more than a false one.
COST_OF_MISS = 2.4
WEIGHT_OF_SHORT_LISTS = 0.06
# These are the penalties on the squared distance of the priors from their starting point. `kind` is for the
# moves of a single kind of list, and `rough` is for the difference between neighbouring bands' moves.
STIFFNESS = {"name": 3e-5, "other": 3e-4, "kind": 1e-4, "pulls": 3e-4, "rough": 3e-4}


def loss(priors: Priors, patterns: Patterns) -> Array:
    """Returns how far EM's probabilities for one set are from its truth.

    The loss is mostly the Brier score, which a few errors in the truth cannot dominate. A little log loss
    is added, because the Brier score has almost no gradient where EM is sure and wrong.
    """
    chance = 0.002 + 0.996 * jax.nn.sigmoid(log_odds(priors, patterns))
    brier = COST_OF_MISS * patterns.same @ (1 - chance) ** 2 + patterns.different @ chance**2
    log_loss = -patterns.same @ jnp.log(chance / 0.998) - patterns.different @ jnp.log((1 - chance) / 0.998)
    return jnp.asarray(2 * brier + 0.05 * log_loss)


def logit(chances: Floats) -> Floats:
    return np.asarray(np.log(chances / (1 - chances)))


def starting_point(lists: list[Examples], seen: Patterns) -> Priors:
    """Returns the priors that descent starts from.

    The shares of the name's levels are counted from the truth. The priors of the other presets are the
    ones that onefold uses when it has no name model.
    """
    shares, pulls = np.zeros((LEVELS, UNRELATED)), np.zeros((len(PRESETS), UNRELATED))
    for number, preset in enumerate(PRESETS[1:], 1):
        stated = next(listed.comparisons[preset] for listed in lists if preset in listed.comparisons)
        shares[PRESET_OF_LEVEL == number], pulls[number] = np.array(stated["shares"]).T, stated["pulls"]

    def mean_shares(weights: Floats) -> Floats:
        counts = np.einsum("sp,spl->sl", weights, seen.levels[:, :, IS_NAME])
        return np.asarray((counts / (counts.sum(axis=1, keepdims=True) + NEVER)).mean(axis=0) + 1e-4)

    matches, others = mean_shares(seen.same), mean_shares(seen.different)
    sisters = np.sqrt(matches * others)
    sisters[EQUAL], sisters[NOTHING] = NEVER, 0.01
    # Neighbours have unrelated names, so they are found only in the two faintest bands and in `nothing`.
    neighbours = np.append(np.full(SIZES[NAME] - 5, NEVER), [0.001, 0.05, NEVER, NEVER, 0.95])
    shares[IS_NAME] = np.column_stack([matches, sisters, others, neighbours])
    # Where the truth says that two nearly equal names differ, the truth is often wrong. So the two highest
    # bands start with less of the non-matches than were counted.
    shares[SUREST_RESPELT : SUREST_RESPELT + 2, SISTER : LOOK_ALIKE + 1] *= np.array([[0.1], [0.3]])
    pulls[PRESETS.index(NAME)] = [0.8, 0.7, 0.3, 0.9]
    return Priors(
        shares=np.log(shares / (SAME_FAMILY @ shares)),
        pulls=logit(pulls),
        first_level_pulls=logit(np.array([0.1, 0.9, 0.5, 0.9])),
        weight_of_alike=logit(np.array(0.08)),
        least_per_match=np.log([0.15, 0.3]),
        least_pairs=np.log([5, 20]),
    )


def varied(patterns: Patterns, key: Array) -> Patterns:
    """Changes a set at random in its size and its shares of variants, equal names, look-alikes and sisters.

    An official register has hardly any misspelt names, a ledger has little else, and a list of distinct
    names has no equal ones. Priors that suit all such variations leave it to EM to see what a user's file
    is like, and depend less on which sets they were learned from.
    """
    chosen, amount = jax.random.uniform(key, (2, 5))
    less = jnp.where(chosen < np.array([0.25, 0.25, 0.2, 0.25, 0]), np.array([4, 3, 5, 3, 0]), 0)
    # A list with addresses is changed less in this direction, or its sisters would pass for variants.
    reach = jnp.where(patterns.kind == KINDS.index("names_alone"), 1, 0.4)
    more = jnp.where(chosen > 0.5, reach * np.array([2.5, 0, 0, 4, 6]), 0)
    variants, equals, size, sparsity, sisters = jnp.exp(amount * (more - less))
    matches = size * jnp.where(patterns.levels[:, EQUAL] > 0, equals, variants)
    # For each match, a larger file has many more pairs of faintly similar names, but few more close ones.
    faintness = np.r_[
        0, np.linspace(0, 0.6, FIRST_ALIKE - 1), np.linspace(0, 1, len(ALIKE_CUTOFFS) + 1), 1, 1, 1
    ]
    others = size**1.15 / sparsity ** (patterns.levels[:, IS_NAME] @ faintness)
    # Alike names at one address that do not match are sisters. A list of employers is full of them.
    is_alike = patterns.levels[:, FIRST_ALIKE:RELATED_BODY].sum(axis=1)
    has_sisters = patterns.kind == KINDS.index("organisation")
    others *= sisters ** (is_alike * patterns.levels[:, OWN_ADDRESS] * has_sisters)
    share = patterns.same / (patterns.same + patterns.different + 1e-12)
    same, different = patterns.same * matches, patterns.different * others
    return patterns._replace(
        counts=patterns.counts * (share * matches + (1 - share) * others),
        same=same / same.sum(),
        different=different / same.sum(),
        rest=patterns.rest * size**2 / sparsity,
        all_pairs=patterns.all_pairs * size**2 / sparsity,
    )


def of_kind(moves: Priors, start: Priors, kind: Array | int) -> Priors:
    """Returns the priors for one kind of list.

    Along the first axis of `moves` comes the move from `start` that all kinds share, and then the further
    move of each kind.
    """
    return Priors(*(begun + move[0] + move[1 + kind] for begun, move in zip(start, moves, strict=True)))


def cost(moves: Priors, start: Priors, seen: Patterns, weights: Array, short: Patterns) -> Array:
    """Returns what descent minimises: the losses on all sets, plus the penalties of `STIFFNESS`."""

    def loss_of(patterns: Patterns) -> Array:
        return loss(of_kind(moves, start, patterns.kind.astype(int)), patterns)

    losses = jax.vmap(loss_of)
    ladders = moves.shares[:, SUREST_RESPELT:FIRST_ALIKE], moves.shares[:, FIRST_ALIKE:RELATED_BODY]
    stiffness = np.where(IS_NAME, STIFFNESS["name"], STIFFNESS["other"])
    # Taking the square root of each loss keeps one hard set from drowning out the easy ones.
    return jnp.asarray(
        jnp.sqrt(losses(seen) + 0.05) @ weights / weights.sum()
        + WEIGHT_OF_SHORT_LISTS * jnp.sqrt(losses(short).mean() + 0.05)
        + stiffness @ (moves.shares[0] ** 2).sum(axis=1)
        + STIFFNESS["kind"] * sum((move[1:] ** 2).sum() for move in moves)
        + STIFFNESS["rough"] * sum((jnp.diff(bands, axis=1) ** 2).sum() for bands in ladders)
        + STIFFNESS["pulls"] * ((moves.pulls**2).sum() + (moves.first_level_pulls**2).sum())
    )


def descend(start: Priors, seen: Patterns, weights: Array, short: Patterns, steps: int) -> Priors:
    """Returns the moves from `start` that `steps` steps of gradient descent find."""
    rate = optax.cosine_decay_schedule(0.07, steps)
    optimiser = optax.chain(optax.clip_by_global_norm(0.1), optax.adam(rate))

    def step(state: tuple[Priors, Any], key: Array) -> tuple[tuple[Priors, Any], None]:
        moves, moments = state
        chosen = jax.random.randint(key, (SHORT_LISTS_PER_STEP,), 0, len(short.counts))
        some_short = Patterns(*(part[chosen] for part in short))
        varied_sets = jax.vmap(varied)(seen, jax.random.split(key, len(weights)))
        updates, moments = optimiser.update(
            jax.grad(cost)(moves, start, varied_sets, weights, some_short), moments
        )
        return (optax.apply_updates(moves, updates), moments), None

    unmoved = Priors(*(jnp.zeros((1 + len(KINDS), *part.shape)) for part in start))
    keys = jax.random.split(jax.random.key(0), steps)
    moves: Priors = jax.lax.scan(step, (unmoved, optimiser.init(unmoved)), keys)[0][0]
    return moves


def fit(
    lists: list[Examples], patterns: list[Patterns], weights: list[float], short: list[Patterns], steps: int
) -> dict[str, object]:
    """Learns the priors of each kind of list, and returns them as sections of a name model's file.

    `patterns` and `weights` have an item for each of `lists`, and `short` has one for each short list.
    """
    seen = stacked(patterns)
    start = Priors(*(jnp.asarray(part, jnp.float32) for part in starting_point(lists, seen)))
    moves = jax.jit(descend, static_argnames="steps")(start, seen, jnp.array(weights), stacked(short), steps)
    return {kind: as_saved(of_kind(moves, start, number)) for number, kind in enumerate(KINDS)}


def as_saved(priors: Priors, digits: int = 3) -> dict[str, object]:
    """Returns priors as a name model's file holds them, rounded to some significant digits."""

    def listed(numbers: Array) -> object:
        return np.vectorize(lambda number: float(f"{number:.{digits}g}"))(np.asarray(numbers)).tolist()

    shares, pulls = shares_of(priors), jax.nn.sigmoid(priors.pulls)
    presets = {
        preset: {"shares": listed(shares[PRESET_OF_LEVEL == number].T), "pulls": listed(pulls[number])}
        for number, preset in enumerate(PRESETS)
    }
    presets[NAME]["first_level_pulls"] = listed(jax.nn.sigmoid(priors.first_level_pulls))
    presets[NAME]["later_level_weights"] = listed(later_level_weights(priors)[SUREST_RESPELT : SIZES[NAME]])
    return {
        "least_per_match": listed(jnp.exp(priors.least_per_match)),
        "least_pairs": listed(jnp.exp(priors.least_pairs)),
        "presets": presets,
    }
