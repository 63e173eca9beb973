"""One Gibbs chain: the topic of every token, and whatever the priors leave to sample."""

from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.inference.engine import ALL, LINK_TOPICS, Chain, Items
from citezoo.inference.gibbs.plan import Job
from citezoo.inference.gibbs.repair import LEAST_GAIN, REPAIR_SWEEPS, find_twins, merge_and_split
from citezoo.inference.gibbs.starting import loosened
from citezoo.inference.gibbs.state import check_topics, generator
from citezoo.inference.gibbs.sweep import new_scratch, sweep
from citezoo.inference.gibbs.tables import CountTables
from citezoo.inference.structure import Arrays
from citezoo.inference.updates.combined import as_32_bits

if TYPE_CHECKING:
    from citezoo.inference.gibbs.engine import Gibbs


class GibbsChain(Chain):
    def __init__(self, engine: "Gibbs", key: NDArray[np.uint32], topics: NDArray, parameters: Arrays) -> None:
        """`topics` is in the order of the engine's plan."""
        check_topics(engine.structure, np.asarray(topics))
        self.engine, self.plan, self.key = engine, engine.plan, key
        self.topics, self.latents = np.array(topics, np.uint16), as_32_bits(parameters)
        self.recount()
        self._scratch = [new_scratch(self.plan.width) for _ in range(self.plan.blocks)]
        self._helpers = ThreadPoolExecutor(self.plan.blocks)

    def recount(self) -> None:
        self.tables = CountTables(self.plan, self.topics, self.engine.updates.values(self.latents))

    def warm_step(self, sweep: int) -> None:
        """A step with aids that help a young chain settle. Being inexact, they are for the warm-up only."""
        if sweep in REPAIR_SWEEPS and self.engine.repairs:
            self._repair(np.random.default_rng([*self.key.tolist(), sweep, 1]))
        with loosened(self.tables.set, self.engine.structure, sweep):
            self.step(sweep)

    def step(self, sweep: int) -> None:
        rng = generator(self.key, sweep + 1)
        self.update(sweep, rng)
        masses = self.tables.draw_masses(rng) if self.plan.blocks > 1 else None
        for jobs in self.plan.rounds:
            self.sweep_round(jobs, masses, rng)
        self.tables.check_exact()

    def update(self, sweep: int, rng: np.random.Generator) -> None:
        self.engine.updates.step(sweep, rng, self.latents, self.tables.counts, self.tables.set)

    def sweep_round(self, jobs: list[Job], masses: NDArray | None, rng: np.random.Generator) -> None:
        mine, *others = zip(jobs, rng.integers(2**63, size=len(jobs)), self._scratch, strict=False)
        running = [self._helpers.submit(self._run, masses, *other) for other in others]
        self._run(masses, *mine)
        for future in running:
            future.result()

    def _repair(self, rng: np.random.Generator) -> None:
        """Merge two topics and split a third, if that raises the log joint by far."""
        if not (twins := find_twins(self.tables.counts)):
            return
        repaired = merge_and_split(self.engine.structure, self.plan.in_model_order(self.topics), twins, rng)
        if repaired is not None:
            lp, before = self.stats()["lp"], (self.topics, self.tables)
            self.topics = repaired[self.plan.order]
            self.recount()
            if self.stats()["lp"] < lp + LEAST_GAIN:
                self.topics, self.tables = before

    def _run(self, masses: NDArray | None, job: Job, seed: int, scratch: tuple) -> None:
        scale = np.zeros(self.plan.width, np.float32)
        scale[: self.tables.size] = (
            1 if masses is None else masses[job.task.tallies, : self.tables.size].prod(0)
        )
        sweep(self.tables.weights, job.task, self.topics[job.span], scale, seed, scratch)

    def assignments(self) -> Arrays:
        """The current topic of every token, by the name of its site."""
        return self.engine.assignments(self.topics)

    def state(self) -> Arrays:
        topics = self.topics.astype(np.min_scalar_type(self.tables.size - 1))
        return {"assignments": self.plan.in_model_order(topics), **self.latents}

    def stats(self) -> dict[str, float]:
        priors = self.engine.updates.log_prior(self.latents)
        return {"lp": priors + sum(map(self.tables.log_likelihood, self.engine.structure.tables))}

    def topic_shares(self) -> NDArray:
        return self.tables.tokens_per_topic() / len(self.topics)

    def parameters(self) -> Arrays:
        return self.engine.updates.report(self.latents)

    def table(self, name: str, items: Items = ALL) -> NDArray:
        return self.tables.mean(name, items)

    def unscaled(self, name: str) -> tuple[NDArray, NDArray | float]:
        if name in self.plan.held or self.tables.specs[name].is_mixture:
            return super().unscaled(name)
        return self.tables.cells(name), self.tables.totals(name).astype(np.float32)

    def concentration(self, name: str) -> NDArray | None:
        return self.tables.concentrations.get(name)

    def snapshot(self) -> dict[str, csr_array]:
        counts = {name: self.tables.counts(name) for name in self.engine.structure.tables}
        if links := self.engine.link_tokens:
            counts[LINK_TOPICS] = links.count(self.topics)
        return counts
