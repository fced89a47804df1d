"""Takes priors and a set's patterns, and runs EM as `src/score/model/em.rs` does, but differentiably."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from .examples import KINDS, NAME
from .patterns import (
    FIRST_ALIKE,
    IS_NAME,
    LEVELS,
    NEVER,
    PRESET_OF_LEVEL,
    SAME_FAMILY,
    SAME_PRESET,
    SIZES,
    Patterns,
)

SETTLING_STEPS = 30
EM_STEPS = 20
LATER_NAMES = IS_NAME & (np.arange(LEVELS) > 0)


class Priors(NamedTuple):
    """As logits or logarithms, with a column for each class."""

    shares: Any
    pulls: Any
    first_level_pulls: Any
    weight_of_alike: Any
    least_per_match: Any
    least_pairs: Any


def shares_of(priors: Priors) -> Array:
    raised = jnp.exp(priors.shares)
    # Sisters do not differ by a plain slip. If they could, they would explain away every variant.
    return jnp.asarray((raised / (SAME_FAMILY @ raised)).at[1, 1].set(NEVER))


def later_level_weights(priors: Priors) -> Array:
    """How much each level counts in telling how often a file's matches have unequal names."""
    is_alike = np.arange(LEVELS) >= FIRST_ALIKE
    return jnp.asarray(LATER_NAMES * jnp.where(is_alike, jax.nn.sigmoid(priors.weight_of_alike), 1))


def log_odds(priors: Priors, own: Patterns) -> Array:
    """Each pattern's log odds of a match, after EM. The classes are those of `Class`."""
    assumed = shares_of(priors) * own.scale[:, None]
    pulls = jax.nn.sigmoid(priors.pulls)[PRESET_OF_LEVEL]
    first_pulls = jax.nn.sigmoid(priors.first_level_pulls)
    weights = jnp.column_stack([later_level_weights(priors), *[LATER_NAMES] * 3])
    unrelated_names = np.where(np.arange(LEVELS) == SIZES[NAME] - 1, 1, 1e-15)
    by_chance = np.array([0, 0, 1, 0, 1])

    def smoothed(counts: Array, shares: Array, pairs: float) -> Array:
        counts = counts * counts / (counts + 1)
        return jnp.asarray((counts + pairs * shares) / (SAME_PRESET @ counts + pairs))

    def maximise(classes: Array, counts: Array) -> tuple[Array, Array]:
        least = jnp.exp(priors.least_per_match) * classes[0] + jnp.exp(priors.least_pairs)
        related = classes[:4].at[1:3].add(least)
        classes = jnp.append(related, jnp.maximum(own.all_pairs - related.sum(), 0)) + 1
        seen = smoothed(counts[:, :4], assumed, 10)
        estimate = jnp.exp((1 - pulls) * jnp.log(seen) + pulls * jnp.log(assumed))
        seen_odds, assumed_odds = (jnp.log(own[0] / (weights * own).sum(axis=0)) for own in (seen, assumed))
        odds = jnp.exp((1 - first_pulls) * seen_odds + first_pulls * assumed_odds)
        estimate = estimate.at[0].set(odds * (weights * estimate).sum(axis=0))
        pins = jnp.zeros_like(estimate).at[:, 0].set(own.pinned_m)
        estimate = jnp.where(pins > 0, 0, estimate)
        estimate = pins + estimate / (SAME_PRESET @ estimate) * (1 - SAME_PRESET @ pins)
        unrelated = jnp.where(IS_NAME, unrelated_names, smoothed(counts[:, 4] + own.rest, own.chance, 1))
        # Names alone have no class of sisters.
        classes = classes.at[1].multiply(jnp.where(own.kind == KINDS.index("names_alone"), 1e-20, 1))
        return jnp.log(classes), jnp.log(jnp.column_stack([estimate, unrelated]))

    def joint(model: tuple[Array, Array]) -> Array:
        return jnp.asarray(model[0] + own.levels @ model[1] + jnp.log(own.commonness)[:, None] * by_chance)

    def step(model: tuple[Array, Array], _: None) -> tuple[tuple[Array, Array], None]:
        pairs = own.counts[:, None] * jax.nn.softmax(joint(model))
        return maximise(pairs.sum(axis=0), own.levels.T @ pairs), None

    start = maximise(own.counts.sum() * jnp.array([0.2, 0.1, 0.4, 0.2, 0]), jnp.zeros((LEVELS, 5)))
    # Near its end EM forgets where it began, so the last steps give most of the gradient.
    settled = jax.lax.stop_gradient(jax.lax.scan(step, start, length=SETTLING_STEPS)[0])
    fitted = joint(jax.lax.scan(step, settled, length=EM_STEPS)[0])
    return fitted[:, 0] - jax.nn.logsumexp(fitted[:, 1:], axis=1)
