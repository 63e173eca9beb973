"""The two halves of a blocked sweep: tables given counts, and topics given tables."""

from functools import reduce

import jax
import jax.numpy as jnp
from jax import Array

# A topic is found in two steps, its block of this many and then its place, so that no
# tokens × topics array is ever written.
BLOCK = 8


def log_gamma(key: Array, shape: Array) -> Array:
    """The logs of Gamma(`shape`) draws, as Gamma(shape + 1) · U^(1 / shape), which cannot underflow.

    This is the method of Marsaglia and Tsang (2000), with all cells proposing together.
    """
    d = shape + 2 / 3
    boost_key, key = jax.random.split(key)

    def propose(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        key, accepted = carry
        key, normal_key, uniform_key = jax.random.split(key, 3)
        x = jax.random.normal(normal_key, d.shape, d.dtype)
        y = x * jax.lax.rsqrt(9 * d)
        # d (1 - v + log v) for v = (1 + y)³, in a form that keeps its digits when d is large.
        bound = x**2 / 2 + d * (3 * (jnp.log1p(y) - y) - y**2 * (3 + y))
        accepts = _log_uniform(uniform_key, d) < bound
        return key, jnp.where(jnp.isnan(accepted) & accepts, y, accepted)

    _, y = jax.lax.while_loop(lambda carry: jnp.isnan(carry[1]).any(), propose, (key, d * jnp.nan))
    return jnp.log(d) + 3 * jnp.log1p(y) + _log_uniform(boost_key, d) / shape


def _log_uniform(key: Array, like: Array) -> Array:
    return jnp.log1p(-jax.random.uniform(key, like.shape, like.dtype))


def draw_table(key: Array, cells: Array, is_mixture: bool) -> Array:
    """The log of a Dirichlet draw as items × topics, up to a constant for each item."""
    logs = log_gamma(key, cells)
    return logs if is_mixture else jax.nn.log_softmax(logs, axis=0)


def in_blocks(logs: Array) -> Array:
    """A log table as weights of items × blocks × `BLOCK`. Each item's largest is one, and padding is zero."""
    weights = jnp.exp(logs - logs.max(axis=1, keepdims=True))
    return jnp.pad(weights, ((0, 0), (0, -logs.shape[1] % BLOCK))).reshape(len(logs), -1, BLOCK)


def draw_topics(key: Array, tables: list[Array], items: Array) -> Array:
    """A topic for each token of `items`, as tables × tokens, in proportion to the product of its rows."""
    first, second = jax.random.uniform(key, (2, items.shape[1]), jnp.float32)
    reads = list(zip(tables, items, strict=True))
    weights = reduce(jnp.multiply, [table.at[row].get(mode="clip") for table, row in reads])
    block = _invert(weights.sum(axis=2), first)
    weights = reduce(jnp.multiply, [table.at[row, block].get(mode="clip") for table, row in reads])
    return block * BLOCK + _invert(weights, second)


def _invert(weights: Array, uniform: Array) -> Array:
    cumulative = jnp.cumsum(weights, axis=1)
    return jnp.sum(cumulative[:, :-1] <= (uniform * cumulative[:, -1])[:, None], axis=1, dtype=jnp.int32)
