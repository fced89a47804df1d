"""Takes sets' patterns of levels, and gives the priors from which EM, without labels, does best.

The priors and their pulls descend the gradient of the loss that EM's own probabilities have against
the truth. So what is learned is how far to trust each assumption in a file that has no labels.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from .em import Priors, later_level_weights, log_odds, shares_of
from .examples import KINDS, NAME, PRESETS, Examples, Floats
from .patterns import (
    ALIKE_CUTOFFS,
    FIRST_ALIKE,
    IS_NAME,
    LEVELS,
    NEVER,
    PRESET_OF_LEVEL,
    SAME_FAMILY,
    SIZES,
    Patterns,
    stacked,
)

DESCENT_STEPS = 260
SHORT_LISTS_PER_STEP = 16
# Average linkage holds doubtful pairs back, so a miss counts for more than a false pair.
COST_OF_MISS = 2.4
SAY_OF_SHORT_LISTS = 0.06
# What it costs to leave the starting point, and for neighbouring bands to leave it differently.
STIFFNESS = {"name": 3e-5, "other": 3e-4, "kind": 1e-4, "pulls": 3e-4, "rough": 3e-4}


def loss(priors: Priors, own: Patterns) -> Array:
    """Mostly the Brier score, which a noisy truth cannot rule. Some log loss gives sure mistakes a slope."""
    chance = 0.002 + 0.996 * jax.nn.sigmoid(log_odds(priors, own))
    brier = COST_OF_MISS * own.same @ (1 - chance) ** 2 + own.different @ chance**2
    log_loss = -own.same @ jnp.log(chance / 0.998) - own.different @ jnp.log((1 - chance) / 0.998)
    return jnp.asarray(2 * brier + 0.05 * log_loss)


def logit(chances: Floats) -> Floats:
    return np.asarray(np.log(chances / (1 - chances)))


def starting_point(all_examples: list[Examples], seen: Patterns) -> Priors:
    """The name's shares are counted with the truth. The others are those of a config without a model."""
    shares, pulls = np.zeros((LEVELS, 4)), np.zeros((len(PRESETS), 4))
    for at, preset in enumerate(PRESETS[1:], 1):
        stated = next(own.comparisons[preset] for own in all_examples if preset in own.comparisons)
        shares[PRESET_OF_LEVEL == at], pulls[at] = np.array(stated["shares"]).T, stated["pulls"]

    def mean_shares(weights: Floats) -> Floats:
        counts = np.einsum("sp,spl->sl", weights, seen.levels[:, :, IS_NAME])
        return np.asarray((counts / (counts.sum(axis=1, keepdims=True) + NEVER)).mean(axis=0) + 1e-4)

    matches, others = mean_shares(seen.same), mean_shares(seen.different)
    sisters = np.sqrt(matches * others)
    sisters[0], sisters[-1] = NEVER, 0.01
    neighbours = np.append(np.full(SIZES[NAME] - 4, NEVER), [0.001, 0.05, NEVER, 0.95])
    shares[IS_NAME] = np.column_stack([matches, sisters, others, neighbours])
    # Where the truth parts names that are nearly equal, it is often the truth that is wrong.
    shares[1:3, 1:3] *= np.array([[0.1], [0.3]])
    pulls[0] = [0.8, 0.7, 0.3, 0.9]
    first_level_pulls = logit(np.array([0.1, 0.9, 0.5, 0.9]))
    return Priors(
        np.log(shares / (SAME_FAMILY @ shares)),
        logit(pulls),
        first_level_pulls,
        logit(np.array(0.08)),
        np.log([0.15, 0.3]),
        np.log([5, 20]),
    )


def varied(own: Patterns, key: Array) -> Patterns:
    """The same set, as if it had fewer misspelt names, fewer equal ones, fewer records or more look-alikes.

    A register has hardly any of the first, and a list of distinct names none of the second. Priors
    that suit all of these leave it to EM to see which a file is.
    """
    chosen, amount = jax.random.uniform(key, (2, 4))
    variants, equals, size, sparsity = jnp.exp(
        jnp.where(chosen < np.array([0.25, 0.25, 0.2, 0.25]), -amount * np.array([4, 3, 5, 3]), 0)
    )
    matches = size * jnp.where(own.levels[:, 0] > 0, equals, variants)
    # A large file has many more faint likenesses for each match, and few more close ones.
    faintness = np.r_[
        0, np.linspace(0, 0.6, FIRST_ALIKE - 1), np.linspace(0, 1, len(ALIKE_CUTOFFS) + 1), 1, 1
    ]
    others = size**1.15 / sparsity ** (own.levels[:, IS_NAME] @ faintness)
    share = own.same / (own.same + own.different + 1e-12)
    same, different = own.same * matches, own.different * others
    return own._replace(
        counts=own.counts * (share * matches + (1 - share) * others),
        same=same / same.sum(),
        different=different / same.sum(),
        rest=own.rest * size**2 / sparsity,
        all_pairs=own.all_pairs * size**2 / sparsity,
    )


def of_kind(moves: Priors, start: Priors, kind: Array | int) -> Priors:
    """`moves` has a first axis: what all kinds of list add to the start, then what each adds beside."""
    return Priors(*(begun + move[0] + move[1 + kind] for begun, move in zip(start, moves, strict=True)))


def cost(moves: Priors, start: Priors, seen: Patterns, says: Array, short: Patterns) -> Array:
    losses = jax.vmap(lambda own: loss(of_kind(moves, start, own.kind.astype(int)), own))
    ladders = moves.shares[:, 1:FIRST_ALIKE], moves.shares[:, FIRST_ALIKE : SIZES[NAME] - 2]
    stiffness = np.where(IS_NAME, STIFFNESS["name"], STIFFNESS["other"])
    # Under the root, a hard set does not drown the easy ones.
    return jnp.asarray(
        jnp.sqrt(losses(seen) + 0.05) @ says / says.sum()
        + SAY_OF_SHORT_LISTS * jnp.sqrt(losses(short).mean() + 0.05)
        + stiffness @ (moves.shares[0] ** 2).sum(axis=1)
        + STIFFNESS["kind"] * sum((move[1:] ** 2).sum() for move in moves)
        + STIFFNESS["rough"] * sum((jnp.diff(bands, axis=1) ** 2).sum() for bands in ladders)
        + STIFFNESS["pulls"] * ((moves.pulls**2).sum() + (moves.first_level_pulls**2).sum())
    )


def descend(start: Priors, seen: Patterns, says: Array, short: Patterns) -> Priors:
    rate = optax.cosine_decay_schedule(0.07, DESCENT_STEPS)
    optimiser = optax.chain(optax.clip_by_global_norm(0.1), optax.adam(rate))

    def step(state: tuple[Priors, Any], key: Array) -> tuple[tuple[Priors, Any], None]:
        moves, moments = state
        chosen = jax.random.randint(key, (SHORT_LISTS_PER_STEP,), 0, len(short.counts))
        some_short = Patterns(*(part[chosen] for part in short))
        otherwise = jax.vmap(varied)(seen, jax.random.split(key, len(says)))
        updates, moments = optimiser.update(
            jax.grad(cost)(moves, start, otherwise, says, some_short), moments
        )
        return (optax.apply_updates(moves, updates), moments), None

    none = Priors(*(jnp.zeros((1 + len(KINDS), *part.shape)) for part in start))
    keys = jax.random.split(jax.random.key(0), DESCENT_STEPS)
    moves: Priors = jax.lax.scan(step, (none, optimiser.init(none)), keys)[0][0]
    return moves


def fit(
    all_examples: list[Examples], all_patterns: list[Patterns], says: list[float], short: list[Patterns]
) -> dict[str, object]:
    """Each kind's priors, as a name model's file holds them."""
    seen = stacked(all_patterns)
    start = Priors(*(jnp.asarray(part, jnp.float32) for part in starting_point(all_examples, seen)))
    moves = jax.jit(descend)(start, seen, jnp.array(says), stacked(short))
    return {kind: as_saved(of_kind(moves, start, at)) for at, kind in enumerate(KINDS)}


def as_saved(priors: Priors) -> dict[str, object]:
    def listed(numbers: Array) -> object:
        return np.vectorize(lambda number: float(f"{number:.3g}"))(np.asarray(numbers)).tolist()

    shares, pulls = shares_of(priors), jax.nn.sigmoid(priors.pulls)
    presets = {
        preset: {"shares": listed(shares[PRESET_OF_LEVEL == at].T), "pulls": listed(pulls[at])}
        for at, preset in enumerate(PRESETS)
    }
    presets[NAME]["first_level_pulls"] = listed(jax.nn.sigmoid(priors.first_level_pulls))
    presets[NAME]["later_level_weights"] = listed(later_level_weights(priors)[1 : SIZES[NAME]])
    return {
        "least_per_match": listed(jnp.exp(priors.least_per_match)),
        "least_pairs": listed(jnp.exp(priors.least_pairs)),
        "presets": presets,
    }
