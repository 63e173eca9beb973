"""Gibbs sampling for `ExponentialLinks`.

A link's log probability is linear in the mean assignment of either end. So the links multiply the
conditional of every token of document d by exp(η_k Σ_e z̄_ek / N_d), summed over its neighbours e.
The graph is coloured so that no two neighbours share a colour, and the colours are swept in turn.
While one is swept its neighbours stand still, which makes the factor constant and the sweep exact.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Tokens
from citezoo.inference.gibbs.cells import compiled
from citezoo.inference.gibbs.chain import GibbsChain
from citezoo.inference.gibbs.engine import Gibbs, first_state
from citezoo.inference.gibbs.plan import Job, Plan
from citezoo.inference.parts.densities import Densities
from citezoo.inference.parts.factor import FACTOR, find_group, with_factor
from citezoo.inference.parts.graph import Graph, colour
from citezoo.inference.parts.reading import checked_pairs, without_parts
from citezoo.inference.structure import Arrays, Structure, UnsupportedModelError


class RelationalGibbs(Gibbs):
    def __init__(self, structure: Structure, threads: int = 1) -> None:
        [links] = structure.parts
        self.within, self.between = (Densities(links.latent(name)) for name in ("within", "between"))
        plain = without_parts(structure, [links["within"], links["between"]])
        self.group = find_group(plain, links.latent("topic").site)
        if links.weight is not None or not np.array_equal(links["document"], self.group.mixture.item):
            raise UnsupportedModelError(
                links.site, "is scaled, or averages over other rows than its topics read"
            )
        self.pairs = checked_pairs(links, plain.tables[self.group.mixture.table].items)
        self.lengths = np.bincount(
            self.group.mixture.item, minlength=plain.tables[self.group.mixture.table].items
        )
        self.graph = Graph.of(self.pairs, len(self.lengths))
        super().__init__(plain, threads)
        self.dims |= {self.within.site: ("topic",), self.between.site: ()}

    def lay_out(self, held: frozenset[str], citing_sweeps: int) -> Plan:
        colours, documents = colour(self.graph), self.group.mixture.item
        turns = [np.flatnonzero(colours[documents] == each) for each in np.unique(colours[documents])]
        plan = Plan(
            with_factor(self.structure, self.group, turns), held | {FACTOR}, self.threads, citing_sweeps
        )

        self.turns: list[tuple[slice, NDArray, NDArray]] = []
        """For each colour: its span of the plan, the document of each token there, and its documents."""
        for group in plan.structure.groups:
            if (read := group.items(FACTOR)) is not None:
                span = plan.spans[group.mixture.site]
                self.turns.append((span, read[plan.order[span] - span.start], np.unique(read)))
        start = self.turns[0][0].start
        self._uncut = np.arange(self.structure.tokens, dtype=np.int32)
        self._uncut[start + np.concatenate(turns)] = np.arange(start, start + len(documents))
        return plan

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> GibbsChain:
        if state is None:
            state, rng = first_state(self.plan.structure, self.updates, key), np.random.default_rng(key)
            state |= self.within.draw(rng, 0, 0) | self.between.draw(rng, 0, 0)
        return super().start(key, state)

    def chain(self, key: NDArray[np.uint32], topics: NDArray, parameters: Arrays) -> "RelationalChain":
        return RelationalChain(self, key, topics, parameters)

    def assignments(self, topics: NDArray) -> Arrays:
        return self.structure.by_site(self.plan.in_model_order(topics)[..., self._uncut])

    def pointwise(self, sample: Tokens) -> Callable[["RelationalChain"], NDArray]:  # type: ignore[override]
        leave_out = super().pointwise(sample)

        def log_likelihood(chain: RelationalChain) -> NDArray:
            chain.set_factor(np.unique(sample.document).astype(np.int32))
            return leave_out(chain)

        return log_likelihood


class RelationalChain(GibbsChain):
    engine: RelationalGibbs

    def __init__(
        self, engine: RelationalGibbs, key: NDArray[np.uint32], topics: NDArray, parameters: Arrays
    ) -> None:
        super().__init__(engine, key, topics, parameters)
        self.shares = np.zeros((len(engine.lengths), self.tables.size), np.float32)
        """Each document's mean assignment, z̄."""
        for span, documents, members in engine.turns:
            _average(self.shares, members, engine.lengths, documents, self.topics[span])

    def update(self, sweep: int, rng: np.random.Generator) -> None:
        """A link counts toward a topic's density by the overlap of its ends in that topic, which is conjugate."""
        super().update(sweep, rng)
        within, between = self._overlaps()
        self.latents |= self.engine.within.draw(rng, within, 0) | self.engine.between.draw(rng, between, 0)

    def sweep_round(self, jobs: list[Job], masses: NDArray | None, rng: np.random.Generator) -> None:
        position = jobs[0].span.start
        turn = next((turn for turn in self.engine.turns if turn[0].start <= position < turn[0].stop), None)
        if turn is None:
            return super().sweep_round(jobs, masses, rng)
        span, documents, members = turn
        self.set_factor(members)
        super().sweep_round(jobs, masses, rng)
        return _average(self.shares, members, self.engine.lengths, documents, self.topics[span])

    def set_factor(self, members: NDArray) -> None:
        engine = self.engine
        slopes = np.log(self.latents[engine.within.site]) - np.log(self.latents[engine.between.site])
        _set_factor(self.tables.cells(FACTOR), members, engine.lengths, engine.graph, self.shares, slopes)

    def _overlaps(self) -> tuple[NDArray, float]:
        within = _overlap(self.shares, self.engine.pairs)
        return within, max(len(self.engine.pairs) - within.sum(), 0)

    def stats(self) -> dict[str, float]:
        densities = zip((self.engine.within, self.engine.between), self._overlaps(), strict=True)
        return {
            "lp": super().stats()["lp"] + sum(x.log_joint(self.latents, links, 0) for x, links in densities)
        }

    def parameters(self) -> Arrays:
        return super().parameters() | {
            x.site: self.latents[x.site] for x in (self.engine.within, self.engine.between)
        }


@compiled
def _average(
    shares: NDArray, members: NDArray, lengths: NDArray, documents: NDArray, topics: NDArray
) -> None:
    """Set the mean assignments of `members`, which are the documents of these tokens."""
    for member in members:
        shares[member] = 0
    for token, topic in enumerate(topics):
        shares[documents[token], topic] += 1
    for member in members:
        for topic in range(shares.shape[1]):
            shares[member, topic] /= lengths[member]


@compiled
def _overlap(shares: NDArray, pairs: NDArray) -> NDArray:
    overlap = np.zeros(shares.shape[1])
    for link in range(len(pairs)):
        for topic in range(len(overlap)):
            overlap[topic] += shares[pairs[link, 0], topic] * shares[pairs[link, 1], topic]
    return overlap


@compiled
def _set_factor(
    factor: NDArray, members: NDArray, lengths: NDArray, graph: Graph, shares: NDArray, slopes: NDArray
) -> None:
    logs = np.empty(len(slopes), np.float32)
    for member in members:
        logs[:] = 0
        for neighbour in graph.others[graph.starts[member] : graph.starts[member + 1]]:
            for topic in range(len(logs)):
                logs[topic] += slopes[topic] * shares[neighbour, topic]
        largest, scale = logs.max(), np.float32(1 / lengths[member])
        for topic in range(len(logs)):
            factor[member, topic] = np.exp((logs[topic] - largest) * scale)
