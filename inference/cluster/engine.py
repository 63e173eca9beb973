"""One exact chain over shards (Magnusson et al. 2018).

Given the counts, the client draws what the priors leave open and every table that the shards share. With
those held, the shards are independent: each sweeps its tokens with the usual loop, and returns its counts.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from operator import add
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.inference.cluster import shard
from citezoo.inference.cluster.splitting import ShardedStructure
from citezoo.inference.cluster.tables import GatheredTables
from citezoo.inference.engine import ALL, LINK_TOPICS, Chain, Engine, Items, Method
from citezoo.inference.gibbs.plan import Plan
from citezoo.inference.gibbs.starting import loosened
from citezoo.inference.gibbs.state import check_topics, generator
from citezoo.inference.structure import Arrays
from citezoo.inference.updates import Updates, choose_updates
from citezoo.inference.updates.combined import as_32_bits


class Sharded(Engine):
    method: Method = "mcmc"

    def __init__(self, structure: ShardedStructure, threads: int = 1) -> None:
        self.structure, self.updates = structure, Updates(structure, choose_updates(structure))
        self.dims = self.updates.dims
        self.plan = Plan(
            replace(structure, groups=(), sizes=[]), self.updates.held, blocks=1, citing_sweeps=1
        )

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> "ShardedChain":
        latents = dict(state or self.updates.start(generator(key, 0)))
        return ShardedChain(self, key, latents.pop("assignments", None), latents)

    def pointwise(self, sample: Any) -> NoReturn:
        raise ValueError(
            "The sharded engine keeps no pointwise log-likelihood. Score held-out documents instead."
        )


class ShardedChain(Chain):
    def __init__(
        self, engine: Sharded, key: NDArray[np.uint32], assignments: NDArray | None, latents: Arrays
    ) -> None:
        self.structure, self.key, self.steps = engine.structure, key, 0
        self.folder = Path(mkdtemp(dir=self.structure.scratch.name))
        self.updates, self.latents = engine.updates, as_32_bits(latents)
        self.tables = GatheredTables(engine.plan, self.updates.values(self.latents))
        given: list[Path | None] = [None] * len(self.structure.shards)
        if assignments is not None:
            check_topics(self.structure, assignments)
            given = [*self._topic_files(1)]
            for path, part in zip(self._topic_files(1), self._by_shard(assignments), strict=True):
                np.save(path, part)
        self._count(shard.begin, given, self._seeds(0), self._topic_files(0))

    def warm_step(self, sweep: int) -> None:
        with loosened(self.tables.set, self.structure, sweep):
            self.step(sweep)

    def step(self, sweep: int) -> None:
        rng, files = generator(self.key, sweep + 1), {}
        self.updates.step(sweep, rng, self.latents, self.tables.counts, self.tables.set)
        for number, name in enumerate(self.structure.tables):
            files[name] = self.folder / f"table-{number}.npy"
            np.save(files[name], self.tables.for_shards(rng, name))
        before, after = self._topic_files(self.steps), self._topic_files(self.steps + 1)
        self._count(shard.sweep_shard, [files] * len(before), self._seeds(sweep + 1), before, after)
        self.steps += 1

    def state(self) -> Arrays:
        """The topics pass through a file, one shard at a time, so that the client never holds them all."""
        kind, client = np.min_scalar_type(self.structure.topics - 1), self.structure.client
        with TemporaryFile(dir=self.folder) as file:
            topics = np.memmap(file, kind, "w+", shape=self.structure.tokens)
        for part, *arguments in zip(
            self._by_shard(topics), self.structure.shards, self._topic_files(self.steps), strict=True
        ):
            part[:] = client.gather(client.submit(shard.assignments, *arguments, **shard.TASK))
        return {"assignments": topics, **self.latents}

    def stats(self) -> dict[str, float]:
        return {
            "lp": self.updates.log_prior(self.latents)
            + sum(map(self.tables.log_likelihood, self.structure.tables))
        }

    def topic_shares(self) -> NDArray:
        return self.tables.tokens_per_topic() / self.structure.tokens

    def parameters(self) -> Arrays:
        return self.updates.report(self.latents)

    def table(self, name: str, items: Items = ALL) -> NDArray:
        return self.tables.mean(name, items)

    def concentration(self, name: str) -> NDArray | None:
        return self.tables.concentrations.get(name)

    def snapshot(self) -> dict[str, csr_array]:
        counts = {name: self.tables.counts(name) for name in self.structure.tables}
        if links := [x for x in self._map(shard.link_topics, self._topic_files(self.steps)) if x is not None]:
            counts[LINK_TOPICS] = reduce(add, links)
        return counts

    def _count(self, task: Callable, *arguments: list) -> None:
        self.tables.gather(self._map(task, *arguments), self.structure.documents)

    def _map(self, task: Callable, *arguments: list) -> Iterator:
        """Each shard's result in turn. Neither the client nor a worker keeps one that has been used."""
        client, calls = self.structure.client, enumerate(zip(self.structure.shards, *arguments, strict=True))
        futures = deque(client.submit(task, *each, priority=-number, **shard.TASK) for number, each in calls)
        while futures:
            yield client.gather(futures.popleft())

    def _by_shard(self, topics: NDArray) -> list[NDArray]:
        return np.split(topics, np.cumsum(self.structure.sizes)[:-1])

    def _seeds(self, stream: int) -> list[list[int]]:
        return [[*self.key.tolist(), stream, 2 + number] for number in range(len(self.structure.shards))]

    def _topic_files(self, steps: int) -> list[Path]:
        """A sweep writes beside what it read, so that it can be run again if its worker dies."""
        return [
            self.folder / f"topics-{number}-{steps % 2}.npy" for number in range(len(self.structure.shards))
        ]
