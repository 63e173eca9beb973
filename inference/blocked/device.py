"""The compiled functions of a blocked chain. Counts and tables are items × topics, and stay on the device."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.scipy.special import gammaln

from citezoo.inference.blocked.draws import draw_table, draw_topics, in_blocks

Tables = dict[str, Array]


class TableKind(NamedTuple):
    name: str
    items: int
    is_mixture: bool
    is_held: bool
    """Whether an update supplies its value. Otherwise it has a concentration."""


class Layout(NamedTuple):
    """All that decides what is compiled."""

    topics: int
    tables: tuple[TableKind, ...]
    groups: tuple[tuple[str, ...], ...]
    """The tables that each group reads."""


@partial(jax.jit, static_argnames="layout")
def sweep(
    layout: Layout, key: Array, number: int, counts: Tables, values: Tables, items: list[Array]
) -> tuple[list[Array], Tables]:
    """New topics and their counts. A group's `items` are chunks × tables × tokens.

    `values` holds each table's concentration, or the table itself if it is held.
    """
    table_key, topic_key = jax.random.split(jax.random.fold_in(key, number))
    weights = {}
    for stream, (name, _, is_mixture, is_held) in enumerate(layout.tables):
        key = jax.random.fold_in(table_key, stream)
        logs = jnp.log(values[name]) if is_held else draw_table(key, counts[name] + values[name], is_mixture)
        weights[name] = in_blocks(logs)

    def draw_group(stream: int, chunks: Array) -> Array:
        keys = jax.random.split(jax.random.fold_in(topic_key, stream), len(chunks))
        tables = [weights[name] for name in layout.groups[stream]]
        topics = jax.lax.map(lambda chunk: draw_topics(chunk[0], tables, chunk[1]), (keys, chunks))
        return jnp.minimum(topics, layout.topics - 1).astype(jnp.uint16)  # rounding may reach the padding

    topics = [draw_group(stream, chunks) for stream, chunks in enumerate(items)]
    return topics, count(layout, items, topics)


@partial(jax.jit, static_argnames="layout")
def count(layout: Layout, items: list[Array], topics: list[Array]) -> Tables:
    """The tokens that pad a last chunk read an item past the end, and are dropped."""
    counts = {table.name: jnp.zeros((table.items, layout.topics), jnp.int32) for table in layout.tables}
    for names, chunks, chosen in zip(layout.groups, items, topics, strict=True):
        for slot, name in enumerate(names):
            counts[name] = counts[name].at[chunks[:, slot], chosen.astype(jnp.int32)].add(1, mode="drop")
    return counts


@partial(jax.jit, static_argnames="table")
def mean(table: TableKind, counts: Array, value: Array, items: Array | None, without: Array | None) -> Array:
    """Some `items` of a table's mean given the counts, each `without` one token of some topic."""
    rows, value = slice(None) if items is None else items, jnp.broadcast_to(value, counts.shape)
    if table.is_held:
        return value[rows]
    own = 0 if without is None else jax.nn.one_hot(without, counts.shape[1], dtype=jnp.int32)
    cells = counts[rows] - own + value[rows]
    totals = cells.sum(1, keepdims=True) if table.is_mixture else counts.sum(0) - own + value.sum(0)
    return cells / totals


@partial(jax.jit, static_argnames="layout")
def tokens_per_topic(layout: Layout, counts: Tables) -> Array:
    return jnp.array([counts[table.name].sum(axis=0) for table in layout.tables if table.is_mixture]).sum(0)


@partial(jax.jit, static_argnames="layout")
def log_likelihood(layout: Layout, counts: Tables, values: Tables) -> Array:
    """Of the tokens and their topics, with all but the held tables integrated out. Call it in 64 bits."""
    total = jnp.zeros((), float)
    for name, _, is_mixture, is_held in layout.tables:
        cells, value = counts[name], values[name].astype(float)
        if is_held:
            total += jnp.sum(cells * jnp.log(value))
        else:
            sums = jnp.broadcast_to(value, cells.shape).sum(int(is_mixture))
            total += jnp.sum(gammaln(cells + value) - gammaln(value))
            total += jnp.sum(gammaln(sums) - gammaln(sums + cells.sum(int(is_mixture))))
    return total
