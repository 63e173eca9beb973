"""Blocked Gibbs: the tables given the counts, and then every token's topic at once given the tables.

Its topics have the posterior of the collapsed kernel's. It needs more sweeps, but each is one
parallel computation, on whichever device JAX has.
"""

from collections.abc import Callable
from functools import cached_property

import jax
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.corpus import Tokens
from citezoo.corpus.checks import whole_number
from citezoo.inference.blocked import device
from citezoo.inference.engine import ALL, LINK_TOPICS, Chain, Engine, Items, Method
from citezoo.inference.gibbs.links import LinkTokens
from citezoo.inference.gibbs.starting import loosened
from citezoo.inference.gibbs.state import check_limits, check_topics, first_state, generator
from citezoo.inference.gibbs.tables import SMALLEST_WEIGHT
from citezoo.inference.pointwise import word_given_rest
from citezoo.inference.structure import Arrays, Group, Lookup, Structure
from citezoo.inference.updates import Updates, choose_updates
from citezoo.inference.updates.combined import as_32_bits

# Tokens × topics in a chunk, by default: enough to fill a GPU, or to stay in a CPU's cache.
CHUNK_CELLS = {"cpu": 2**18}
ACCELERATOR_CHUNK_CELLS = 2**28


class Blocked(Engine):
    """At most `chunk` tokens draw their topics at a time, which bounds the memory."""

    method: Method = "mcmc"

    def __init__(self, structure: Structure, threads: int = 1, *, chunk: int | None = None) -> None:
        structure.require_plain()
        check_limits(structure)
        self.structure, self.updates = structure, Updates(structure, choose_updates(structure))
        self.dims = self.updates.dims
        self.kinds = {
            name: device.TableKind(name, table.items, table.is_mixture, name in self.updates.held)
            for name, table in structure.tables.items()
        }
        reads = tuple(tuple(lookup.table for lookup in group.lookups) for group in structure.groups)
        self.layout = device.Layout(structure.topics, tuple(self.kinds.values()), reads)

        cells = CHUNK_CELLS.get(jax.default_backend(), ACCELERATOR_CHUNK_CELLS)
        self.chunk = cells // structure.topics if chunk is None else whole_number("chunk", chunk, 1)
        self.items = [self._items(group) for group in structure.groups]

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> "BlockedChain":
        latents = dict(state or first_state(self.structure, self.updates, key))
        topics = latents.pop("assignments")
        check_topics(self.structure, topics)
        groups = self.structure.by_site(topics.astype(np.uint16)).values()
        return BlockedChain(self, key, [jax.device_put(self._chunks(group, 0)) for group in groups], latents)

    def pointwise(self, sample: Tokens) -> Callable[["BlockedChain"], NDArray]:
        return word_given_rest(self.structure, sample, BlockedChain.left_out)

    @cached_property
    def link_tokens(self) -> LinkTokens | None:
        return LinkTokens.of(self.structure)

    def _items(self, group: Group) -> jax.Array:
        lookups = [self._chunks(lookup.item, self.kinds[lookup.table].items) for lookup in group.lookups]
        return jax.device_put(np.stack(lookups, axis=1))

    def _chunks(self, values: NDArray, padding: int) -> NDArray:
        chunks = -(-len(values) // self.chunk)
        return np.pad(values, (0, -len(values) % chunks), constant_values=padding).reshape(chunks, -1)


class BlockedChain(Chain):
    """Its state is the topics alone, since every sweep starts by drawing the tables afresh."""

    def __init__(self, engine: Blocked, key: NDArray[np.uint32], topics: list, latents: Arrays) -> None:
        self.engine, self.layout, self.key = engine, engine.layout, key
        self.topics, self.latents = topics, as_32_bits(latents)
        self.counts = device.count(self.layout, engine.items, topics)
        self.values: dict[str, jax.Array] = {}
        self._set(engine.updates.values(self.latents))

    def warm_step(self, sweep: int) -> None:
        with loosened(self._set, self.engine.structure, sweep):
            self.step(sweep)

    def step(self, sweep: int) -> None:
        rng = generator(self.key, sweep + 1)
        self.engine.updates.step(sweep, rng, self.latents, self._sparse_counts, self._set)
        self.topics, self.counts = jax.block_until_ready(
            device.sweep(self.layout, self.key, sweep, self.counts, self.values, self.engine.items)
        )

    def assignments(self) -> Arrays:
        """The current topic of every token, by the name of its site."""
        groups = zip(self.engine.structure.groups, self.topics, strict=True)
        return {group.mixture.site: np.asarray(topics).reshape(-1)[: len(group)] for group, topics in groups}

    def state(self) -> Arrays:
        kind = np.min_scalar_type(self.layout.topics - 1)
        return {"assignments": np.concatenate(list(self.assignments().values()), dtype=kind), **self.latents}

    def stats(self) -> dict[str, float]:
        with jax.enable_x64(True):
            tokens = float(device.log_likelihood(self.layout, self.counts, self.values))
        return {"lp": tokens + self.engine.updates.log_prior(self.latents)}

    def topic_shares(self) -> NDArray:
        return np.asarray(device.tokens_per_topic(self.layout, self.counts)) / self.engine.structure.tokens

    def parameters(self) -> Arrays:
        return self.engine.updates.report(self.latents)

    def table(self, name: str, items: Items = ALL) -> NDArray:
        return self._mean(name, None)[items] if isinstance(items, slice) else self._mean(name, items)

    def left_out(self, group: int, lookup: Lookup, members: NDArray) -> NDArray:
        """One table's factor for some tokens of a group, each with its own count taken out."""
        topics = self.topics[group].reshape(-1)[members]
        return self._mean(lookup.table, lookup.item[members], topics).astype(np.float64)

    def concentration(self, name: str) -> NDArray | None:
        return None if self.engine.kinds[name].is_held else np.asarray(self.values[name])

    def snapshot(self) -> dict[str, csr_array]:
        counts = {name: self._sparse_counts(name) for name in self.engine.kinds}
        if links := self.engine.link_tokens:
            counts[LINK_TOPICS] = links.count(self.state()["assignments"])
        return counts

    def _mean(self, name: str, items: NDArray | None, without: jax.Array | None = None) -> NDArray:
        return np.asarray(
            device.mean(self.engine.kinds[name], self.counts[name], self.values[name], items, without)
        )

    def _sparse_counts(self, name: str) -> csr_array:
        return csr_array(np.asarray(self.counts[name]))

    def _set(self, values: Arrays) -> None:
        for name, value in values.items():
            if not np.isfinite(value).all():  # the rejection sampler would never return
                raise ValueError(f"The prior of {name!r} reached a value that is not finite.")
            least, shape = SMALLEST_WEIGHT, np.atleast_2d(value).shape
            if self.engine.kinds[name].is_held:
                least, shape = SMALLEST_WEIGHT**2, self.counts[name].shape
            self.values[name] = jax.device_put(
                np.broadcast_to(np.maximum(value, least, dtype=np.float32), shape)
            )
