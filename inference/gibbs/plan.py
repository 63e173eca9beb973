"""Lay a model's tokens out for the sweep, once for all chains.

With several threads, the items of each collapsed table are dealt into blocks. A task is the tokens
of one combination of blocks, and a round is a set of tasks with no block in common. Each block has
its own tally, and what ties the blocks together (each topic's mass in each block, or a mixture that
all tokens share) is drawn before the sweep and held. So the tasks of a round are independent.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citezoo.inference.gibbs.batches import counting_order, gather, interleave, scatter, sorted_by
from citezoo.inference.gibbs.simd import WIDTH
from citezoo.inference.gibbs.sweep import MAX_BATCH, Task
from citezoo.inference.structure import DOC_TOPICS, Group, Lookup, Structure

# A batch's rows should stay in the first-level cache.
TOPICS_PER_BATCH = 2048
# A tile's rows should stay in the second-level cache.
TOPICS_PER_TILE, MIN_TILE, MAX_TILE = 2**17, 64, 1024
# A window's share of all tokens is about the share of proposals that may be refused.
MIN_WINDOWS, MAX_WINDOW_BATCHES = 128, 256
RUNS_PER_BLOCK = 32


class Job(NamedTuple):
    task: Task
    span: slice
    """Where its tokens stand in the plan's order."""


class Plan:
    """Where each table's rows and tallies lie, and the rounds of jobs that make one sweep."""

    def __init__(self, structure: Structure, held: frozenset[str], blocks: int, citing_sweeps: int) -> None:
        self.structure, self.held, self.blocks = structure, held, blocks
        self.width = -(-structure.topics // WIDTH) * WIDTH
        tables = structure.tables
        collapsed = [name for name in tables if name not in held]
        # A mixture with one row would be in every batch, so it is kept as a tally.
        self.shared = {name for name in collapsed if tables[name].is_mixture and tables[name].items == 1}
        self.rows = stack({name: table.items for name, table in tables.items() if name not in self.shared})
        self.tallies = stack({n: blocks for n in collapsed if n in self.shared or not tables[n].is_mixture})
        self.usage = {name: structure.usage(name) for name in tables}
        self.block_of = {name: _deal(self.usage[name], blocks) for name in collapsed}

        self.order = np.empty(structure.tokens, np.int32)
        """The token, counting group after group, that stands at each position."""
        self.jobs: list[Job] = []
        self.spans: dict[str, slice] = stack({group.mixture.site: len(group) for group in structure.groups})
        citing: list[list[list[Job]]] = []
        others: list[list[list[Job]]] = []
        for group in structure.groups:
            (citing if group.mixture.table == DOC_TOPICS else others).append(self._rounds(group))
        self.rounds = [jobs for rounds in citing * citing_sweeps + others for jobs in rounds]

    def _rounds(self, group: Group) -> list[list[Job]]:
        # The sweep wants collapsed rows first, and a tile is cut along the first and walked along the last.
        lookups = [lookup for lookup in group.lookups if lookup.table not in self.shared]
        lookups.sort(key=lambda lookup: self.structure.tables[lookup.table].axis == "word")
        slots = sorted(lookups, key=lambda lookup: lookup.table in self.held)
        collapsed = [lookup for lookup in slots if lookup.table not in self.held]
        walked = [slot for slot, lookup in enumerate(slots) if lookups[1:] and lookup is lookups[-1]]
        streams = int(np.clip(TOPICS_PER_BATCH // self.width, 2, MAX_BATCH))
        window = int(np.clip(self.structure.tokens // (MIN_WINDOWS * streams), 1, MAX_WINDOW_BATCHES))

        rounds: dict[int, list[Job]] = {}
        first = self.spans[group.mixture.site].start
        order = self.order[first : first + len(group)]
        for number, edges in self._sort_into_tiles(order, lookups, collapsed):
            start, end = edges[0], edges[-1]
            tallies = self._tallies(group, order[start], number % self.blocks)
            rows, sizes = np.empty((end - start, len(slots)), np.int32), []
            for tile in starmap(slice, pairwise(np.unique(edges))):
                records = np.empty((len(slots) + 1, len(order[tile])), np.int32)
                for slot, lookup in enumerate(slots):
                    np.add(gather(lookup.item, order[tile]), self.rows[lookup.table].start, out=records[slot])
                np.add(order[tile], first, out=records[-1])
                records = sorted_by(records, *walked) if walked else records.T.copy()
                sizes.append(
                    interleave(records, len(collapsed), streams, rows[tile.start - start :], order[tile])
                )
            task = Task(rows, len(collapsed), np.concatenate(sizes), window, *tallies)
            self.jobs.append(Job(task, slice(first + start, first + end)))
            rounds.setdefault(number // self.blocks, []).append(self.jobs[-1])
        return list(rounds.values())

    def _sort_into_tiles(
        self, order: NDArray[np.int32], lookups: list[Lookup], collapsed: list[Lookup]
    ) -> Iterator[tuple[int, list[int]]]:
        """Set `order` to a group's tokens by task and by tile. Yield each task's number and its tiles' edges.

        A tile is some hundred documents, whose rows stay in the cache while their words go by in order.
        """
        documents = int(np.clip(TOPICS_PER_TILE // self.width, MIN_TILE, MAX_TILE)) * self.blocks
        keys = lookups[0].item // documents if len(lookups) > 1 else np.zeros_like(order)
        tiles = int(keys.max()) + 1
        if self.blocks > 1:
            keys += tiles * self._task_numbers(len(order), collapsed)
        edges = [0, *counting_order(keys, order).tolist()]
        del keys
        for number, at in enumerate(range(0, len(edges) - 1, tiles)):
            if (own := edges[at : at + tiles + 1])[0] < own[-1]:
                yield number, own

    def _task_numbers(self, size: int, collapsed: list[Lookup]) -> NDArray[np.int32]:
        """Each token's combination of blocks. Each run of `blocks` numbers has no block in common."""
        blocks = [gather(self.block_of[lookup.table], lookup.item) for lookup in collapsed]
        thread, *rest = blocks or [np.arange(size, dtype=np.int32) % self.blocks]
        return thread + sum((b - thread) % self.blocks * self.blocks**n for n, b in enumerate(rest, 1))

    def _tallies(self, group: Group, token: int, thread: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The tallies of the task that holds `token`, and their powers."""
        tallies, powers = [], []
        for lookup in group.lookups:
            if lookup.table in self.shared:
                tallies.append(self.tallies[lookup.table].start + thread)
                powers.append(1 if self.blocks == 1 else 0)
            elif lookup.table in self.tallies:
                tallies.append(
                    self.tallies[lookup.table].start + self.block_of[lookup.table][lookup.item[token]]
                )
                powers.append(-1)
        return np.array(tallies, np.int32), np.array(powers, np.int32)

    def forget_model(self) -> None:
        """Free what a sweep does not read: the model's tokens, and their order."""
        self.structure, self.order = replace(self.structure, groups=()), np.empty(0, np.int32)

    def positions(self, tokens: NDArray) -> NDArray:
        """Where some of the model's tokens stand in the plan's order."""
        positions = np.empty(len(tokens), np.int32)
        for span in self.spans.values():
            if (mine := (span.start <= tokens) & (tokens < span.stop)).any():
                places = scatter(
                    np.arange(span.start, span.stop, dtype=np.int32), self.order[span] - span.start
                )
                positions[mine] = places[tokens[mine] - span.start]
        return positions

    def in_model_order(self, topics: NDArray) -> NDArray:
        """Reorder the last axis from the plan's order to the model's."""
        if topics.shape[-1] != len(self.order):
            raise ValueError("These topics belong to another corpus or model.")
        if topics.ndim > 1:
            return np.array([self.in_model_order(each) for each in topics])
        return scatter(topics, self.order)


def stack(sizes: dict[str, int]) -> dict[str, slice]:
    ends = np.cumsum(list(sizes.values())).tolist()
    return {name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}


def _deal(usage: NDArray, blocks: int) -> NDArray[np.int32]:
    """Give each run of items, the most used first, to the block with the least work so far.

    A core reads ahead of the row that it wants, so neighbouring rows should belong to one thread.
    """
    if blocks == 1:
        return np.zeros(len(usage), np.int32)
    run = max(1, len(usage) // (RUNS_PER_BLOCK * blocks))
    work, loads = np.add.reduceat(usage, np.arange(0, len(usage), run)), np.zeros(blocks)
    block_of = np.empty(len(work), np.int32)
    for number in np.argsort(-work, kind="stable"):
        block_of[number] = loads.argmin()
        loads[block_of[number]] += work[number]
    return np.repeat(block_of, run)[: len(usage)]
