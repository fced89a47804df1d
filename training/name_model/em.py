"""A copy of onefold's expectation-maximisation (EM) that JAX can differentiate.

Priors are learned by gradient descent through EM, which the Rust in `src/score/model/em.rs` and
`priors.rs` cannot provide. `training/tests/test_agreement.py` fails if the two copies come to differ.

This copy knows only the four comparisons in `PRESETS`, and makes a fixed number of iterations. Arrays
have a row for each level of those comparisons, end to end, and a column for each class of pair.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from .examples import KINDS
from .patterns import (
    EQUAL,
    FIRST_ALIKE,
    IS_NAME,
    LEVELS,
    NEVER,
    NOTHING,
    PRESET_OF_LEVEL,
    SAME_FAMILY,
    SAME_PRESET,
    STARTS,
    SUREST_RESPELT,
    Patterns,
)

MATCH, SISTER, LOOK_ALIKE, NEIGHBOUR, UNRELATED = range(5)
CLASSES = 5
# Each class starts with this share of the candidate pairs.
STARTING_SHARES = np.array([0.2, 0.1, 0.4, 0.2, 0])
# Look-alikes and unrelated pairs agree by chance, so a common value makes them more likely.
AGREES_BY_CHANCE = np.isin(np.arange(CLASSES), [LOOK_ALIKE, UNRELATED])
# Beside the data, the assumed shares of a class count as this many pairs.
ASSUMED_PAIRS, ASSUMED_UNRELATED_PAIRS = 10, 1
# Unrelated pairs have no word of their names in common, since any likeness makes a pair a look-alike.
UNRELATED_NAMES = np.where(np.arange(LEVELS) == NOTHING, 1, 1e-15)
IS_UNEQUAL_NAME = IS_NAME & (np.arange(LEVELS) != EQUAL)
OWN_ADDRESS, SHARED_ADDRESS = STARTS["place"], STARTS["place"] + 1

# Near its end EM forgets where it began, so the last iterations give most of the gradient. The earlier
# iterations are not differentiated, which saves time.
SETTLING_ITERATIONS = 30
DIFFERENTIATED_ITERATIONS = 20


class Priors(NamedTuple):
    """What EM assumes, as logits or logarithms so that gradient descent may move each number freely."""

    shares: Any
    """The assumed share of each level, in each class but the unrelated."""
    pulls: Any
    """How far the estimate of each preset in each class is pulled back to `shares`."""
    first_level_pulls: Any
    """The pull on the share of equal names in each class, which takes the place of the name's pull."""
    weight_of_alike: Any
    """How much an `alike` level counts, against a `respelt` one, in `later_level_weights`."""
    least_per_match: Any
    """How many pairs of sisters, and of look-alikes, are assumed for each match."""
    least_pairs: Any
    """How many pairs of sisters, and of look-alikes, are assumed in any file."""


class Mixture(NamedTuple):
    """What EM estimates."""

    log_class_sizes: Array
    """The logarithm of the number of pairs in each class."""
    log_levels: Array
    """The logarithm of each level's probability in each class: m for matches, and u for the others."""


def shares_of(priors: Priors) -> Array:
    """Returns the assumed share of each level in each class, as probabilities."""
    raised = jnp.exp(priors.shares)
    # Sister companies do not differ by a plain typo. If they could, they would explain away every variant.
    return jnp.asarray((raised / (SAME_FAMILY @ raised)).at[SUREST_RESPELT, SISTER].set(NEVER))


def later_level_weights(priors: Priors) -> Array:
    """Returns how much each level counts in telling how often a file's matches have unequal names."""
    is_alike = np.arange(LEVELS) >= FIRST_ALIKE
    return jnp.asarray(IS_UNEQUAL_NAME * jnp.where(is_alike, jax.nn.sigmoid(priors.weight_of_alike), 1))


def smoothed(counts: Array, assumed: Array, assumed_pairs: float) -> Array:
    """Turns counts of levels into shares, as if `assumed_pairs` more pairs had shown the assumed shares."""
    # Discounting about one pair keeps a lone pair from vouching for itself.
    counts = counts * counts / (counts + 1)
    return jnp.asarray((counts + assumed_pairs * assumed) / (SAME_PRESET @ counts + assumed_pairs))


def blend(seen: Array, assumed: Array, pull: Array) -> Array:
    """Returns the geometric mean that is `seen` at a pull of 0 and `assumed` at a pull of 1."""
    return jnp.exp((1 - pull) * jnp.log(seen) + pull * jnp.log(assumed))


def class_sizes(priors: Priors, patterns: Patterns, found: Array) -> Array:
    """Returns the number of pairs in each class, given how many of the candidates were found in each."""
    least = jnp.exp(priors.least_per_match) * found[MATCH] + jnp.exp(priors.least_pairs)
    # A list of bare names has no class of sisters. A size of exactly zero would have no logarithm.
    has_sisters = jnp.where(patterns.kind == KINDS.index("names_alone"), 1e-20, 1)
    related = found[:UNRELATED].at[SISTER : LOOK_ALIKE + 1].add(least).at[SISTER].multiply(has_sisters)
    sizes = jnp.append(related, jnp.maximum(patterns.all_pairs - related.sum(), 0))
    return sizes + jnp.ones(CLASSES).at[SISTER].set(has_sisters)


def level_probabilities(priors: Priors, patterns: Patterns, counts: Array) -> Array:
    """Estimates m and u from the expected number of candidates at each level in each class."""
    assumed = shares_of(priors) * patterns.family_shares[:, None]
    seen = smoothed(counts[:, :UNRELATED], assumed, ASSUMED_PAIRS)
    estimate = blend(seen, assumed, jax.nn.sigmoid(priors.pulls)[PRESET_OF_LEVEL])

    weights = jnp.column_stack([later_level_weights(priors), *[IS_UNEQUAL_NAME] * (UNRELATED - 1)])
    seen_odds, assumed_odds = (shares[EQUAL] / (weights * shares).sum(axis=0) for shares in (seen, assumed))
    odds_of_equal = blend(seen_odds, assumed_odds, jax.nn.sigmoid(priors.first_level_pulls))
    estimate = estimate.at[EQUAL].set(odds_of_equal * (weights * estimate).sum(axis=0))

    # In a list of sites, the pairs that do not match keep their assumed ratio of own to shared addresses.
    following = assumed[OWN_ADDRESS] / assumed[SHARED_ADDRESS] * estimate[SHARED_ADDRESS]
    follows = (patterns.kind == KINDS.index("site")) & (np.arange(UNRELATED) != MATCH)
    estimate = estimate.at[OWN_ADDRESS].set(jnp.where(follows, following, estimate[OWN_ADDRESS]))

    pins = jnp.zeros_like(estimate).at[:, MATCH].set(patterns.pinned_m)
    estimate = jnp.where(pins > 0, 0, estimate)
    estimate = pins + estimate / (SAME_PRESET @ estimate) * (1 - SAME_PRESET @ pins)

    unrelated = smoothed(counts[:, UNRELATED] + patterns.rest, patterns.chance, ASSUMED_UNRELATED_PAIRS)
    return jnp.column_stack([estimate, jnp.where(IS_NAME, UNRELATED_NAMES, unrelated)])


def maximise(priors: Priors, patterns: Patterns, by_class: Array, by_level: Array) -> Mixture:
    sizes, levels = class_sizes(priors, patterns, by_class), level_probabilities(priors, patterns, by_level)
    return Mixture(jnp.log(sizes), jnp.log(levels))


def log_joint(mixture: Mixture, patterns: Patterns) -> Array:
    """Returns the logarithm of how many pairs of each class are expected to show each pattern."""
    commonness = jnp.log(patterns.commonness)[:, None] * AGREES_BY_CHANCE
    return jnp.asarray(mixture.log_class_sizes + patterns.levels @ mixture.log_levels + commonness)


def start(priors: Priors, patterns: Patterns) -> Mixture:
    """Returns the mixture that the priors give before any pair has been assigned to a class."""
    sizes = patterns.counts.sum() * jnp.asarray(STARTING_SHARES)
    return maximise(priors, patterns, sizes, jnp.zeros((LEVELS, CLASSES)))


def iterate(priors: Priors, patterns: Patterns, mixture: Mixture) -> Mixture:
    """Shares each pattern's pairs among the classes, and estimates the mixture again from those shares."""
    pairs = patterns.counts[:, None] * jax.nn.softmax(log_joint(mixture, patterns))
    return maximise(priors, patterns, pairs.sum(axis=0), patterns.levels.T @ pairs)


def log_odds(priors: Priors, patterns: Patterns) -> Array:
    """Runs EM on one set, and returns the log odds that a pair of each pattern is a match."""

    def step(mixture: Mixture, _: None) -> tuple[Mixture, None]:
        return iterate(priors, patterns, mixture), None

    settled = jax.lax.scan(step, start(priors, patterns), length=SETTLING_ITERATIONS)[0]
    fitted = jax.lax.scan(step, jax.lax.stop_gradient(settled), length=DIFFERENTIATED_ITERATIONS)[0]
    joint = log_joint(fitted, patterns)
    return joint[:, MATCH] - jax.nn.logsumexp(joint[:, MATCH + 1 :], axis=1)
