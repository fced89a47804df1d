"""Fits the column model's two networks, each with one hidden layer."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from numpy.typing import NDArray

Numbers = NDArray[Any]
Layers = list[Any]
"""For each layer, a row for each output, which holds a weight for each input and then a constant."""

STEPS = 1200
# A strong penalty keeps the networks modest about unfamiliar columns, so that a header can still decide.
PENALTY = 1e-4


def apply(layers: Layers, features: Numbers) -> Array:
    """Returns a network's outputs. `apply` in `src/prepare/infer/column_model.rs` does the same."""
    values = jnp.asarray(features)
    for position, layer in enumerate(layers):
        inputs = jnp.tanh(values) if position else values
        values = inputs @ layer[:, :-1].T + layer[:, -1]
    return jnp.asarray(values)


def fit(sizes: list[int], loss: Callable[[Layers], Array], steps: int) -> Layers:
    dice = np.random.default_rng(1)
    layers: Layers = [
        jnp.asarray(dice.normal(0, inputs**-0.5, (outputs, inputs + 1)))
        for inputs, outputs in zip(sizes, sizes[1:], strict=False)
    ]
    optimiser = optax.adam(optax.cosine_decay_schedule(0.03, steps))

    def cost(layers: Layers) -> Array:
        return jnp.asarray(loss(layers) + PENALTY * sum((layer[:, :-1] ** 2).sum() for layer in layers))

    @jax.jit
    def step(layers: Layers, state: optax.OptState) -> tuple[Layers, optax.OptState]:
        updates, state = optimiser.update(jax.grad(cost)(layers), state)
        return optax.apply_updates(layers, updates), state

    state = optimiser.init(layers)
    for _ in range(steps):
        layers, state = step(layers, state)
    return [np.asarray(layer, np.float64).round(3) for layer in layers]


def fit_kinds(features: Numbers, kinds: Numbers, count: int, steps: int = STEPS) -> Layers:
    """Fits the network that scores each of `count` kinds. `kinds` has the number of each column's kind."""

    def loss(layers: Layers) -> Array:
        return jnp.asarray(
            optax.softmax_cross_entropy_with_integer_labels(apply(layers, features), kinds).mean()
        )

    return fit([features.shape[1], 40, count], loss, steps)


def fit_subject(features: Numbers, tables: Numbers, is_subject: Numbers, steps: int = STEPS) -> Layers:
    """Fits the network whose highest score in a table should be its subject's."""
    _, table_of = np.unique(tables, return_inverse=True)

    def loss(layers: Layers) -> Array:
        odds = jnp.exp(apply(layers, features)[:, 0])
        whole, right = (
            jax.ops.segment_sum(part, table_of, table_of.max() + 1) for part in (odds, odds * is_subject)
        )
        return -jnp.log(right / whole).mean()

    return fit([features.shape[1], 12, 1], loss, steps)
