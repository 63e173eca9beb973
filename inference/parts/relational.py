"""Gibbs sampling for `ExponentialLinks`.

A link's log probability is linear in the mean assignment of either end. So the links multiply the
conditional of every token of document d by exp(η_k Σ_e z̄_ek / N_d), summed over its neighbours e.
The graph is coloured so that no two neighbours share a colour, and the colours are swept in turn.
While one is swept its neighbours stand still, which makes the factor constant and the sweep exact.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Tokens
from citezoo.inference.gibbs.batches import counting_order, gather, scatter
from citezoo.inference.gibbs.cells import bincount, compiled
from citezoo.inference.gibbs.chain import GibbsChain
from citezoo.inference.gibbs.engine import Gibbs
from citezoo.inference.gibbs.plan import Job, Plan
from citezoo.inference.gibbs.state import first_state
from citezoo.inference.parts.clusters import Clusters
from citezoo.inference.parts.densities import Densities
from citezoo.inference.parts.factor import FACTOR, find_group, with_factor
from citezoo.inference.parts.graph import Graph, colour
from citezoo.inference.parts.reading import checked_pairs, without_parts
from citezoo.inference.seeding import seeds
from citezoo.inference.structure import Arrays, Structure, UnsupportedModelError

# Keeps the sweep's products clear of the slow subnormal numbers.
LOWEST_LOG_FACTOR = np.float32(-30)


class RelationalGibbs(Gibbs):
    def __init__(self, structure: Structure, threads: int = 1) -> None:
        [links] = structure.parts
        self.within, self.between = (Densities(links.latent(name)) for name in ("within", "between"))
        plain = without_parts(structure, [links["within"], links["between"]])
        self.group = find_group(plain, links.latent("topic").site)
        if not np.array_equal(links["document"], self.group.mixture.item):
            raise UnsupportedModelError(
                links.site, "averages over other rows than its topics read", instead=()
            )
        documents, sample = plain.tables[self.group.mixture.table].items, links["non_links"]
        self.lengths = np.bincount(self.group.mixture.item, minlength=documents)
        self.pairs = checked_pairs(links, documents), sample.pairs
        self.counted = links.times() * np.array([[1], [sample.stands_for]])
        """How often each of the linked pairs counts, and each of the unlinked."""
        self.graph = Graph.of(np.concatenate(self.pairs), documents)
        super().__init__(plain, threads)
        self.dims |= {self.within.site: ("topic",), self.between.site: ()}

    def lay_out(self, held: frozenset[str], citing_sweeps: int) -> Plan:
        colours, documents = colour(self.graph), self.group.mixture.item
        by_colour = np.empty(len(documents), np.int32)
        ends = counting_order(gather(colours.astype(np.int32), documents), by_colour)
        turns = [tokens for tokens in np.split(by_colour, ends) if len(tokens)]
        plan = Plan(
            with_factor(self.structure, self.group, turns), held | {FACTOR}, self.threads, citing_sweeps
        )

        self.turns: list[tuple[slice, NDArray, NDArray]] = []
        """For each colour: its span of the plan, the document of each token there, and its documents."""
        for group in plan.structure.groups:
            if (read := group.items(FACTOR)) is not None:
                span = plan.spans[group.mixture.site]
                members = np.flatnonzero(bincount(read, len(colours))).astype(np.int32)
                self.turns.append((span, gather(read, plan.order[span] - span.start), members))
        start = self.turns[0][0].start
        self._uncut = np.arange(self.structure.tokens, dtype=np.int32)
        own = self._uncut[start : start + len(documents)]
        own[:] = scatter(own, by_colour)
        return plan

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> GibbsChain:
        if state is None:
            state, rng = first_state(self.plan.structure, self.updates, key), np.random.default_rng(key)
            if not seeds(self.structure):  # which choose the start themselves
                clusters = Clusters(self.structure, self.group.mixture.table, self.pairs[0])
                labels = clusters.split(rng, self.structure.topics)
                for span, documents, _ in self.turns:
                    state["assignments"][self.plan.order[span]] = labels[documents]
            state |= self.within.draw(rng, 0, 0) | self.between.draw(rng, 0, 0)
        return super().start(key, state)

    def chain(self, key: NDArray[np.uint32], topics: NDArray, parameters: Arrays) -> "RelationalChain":
        return RelationalChain(self, key, topics, parameters)

    def assignments(self, topics: NDArray) -> Arrays:
        return self.structure.by_site(self.plan.in_model_order(topics)[..., self._uncut])

    def pointwise(self, sample: Tokens) -> Callable[[Any], NDArray]:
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
        """A pair counts toward a topic's density by its ends' overlap there, which is conjugate."""
        super().update(sweep, rng)
        for densities, pairs in self._tally_pairs():
            self.latents |= densities.draw(rng, *pairs)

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
        within, between = (x.logs(self.latents) for x in (engine.within, engine.between))
        slopes = (engine.counted * (within - between[:, None])).astype(np.float32)
        neighbours = engine.graph, len(engine.pairs[0]), self.shares
        _set_factor(self.tables.cells(FACTOR), members, engine.lengths, neighbours, slopes)

    def _tally_pairs(self) -> list[tuple[Densities, NDArray]]:
        """The linked and the unlinked pairs that count toward each density."""
        engine = self.engine
        within = np.array([_overlap(self.shares, pairs) for pairs in engine.pairs])
        between = np.maximum(list(map(len, engine.pairs)) - within.sum(axis=1), 0)
        return [(engine.within, engine.counted * within), (engine.between, engine.counted[:, 0] * between)]

    def stats(self) -> dict[str, float]:
        links = sum(densities.log_joint(self.latents, *pairs) for densities, pairs in self._tally_pairs())
        return {"lp": super().stats()["lp"] + links}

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
    factor: NDArray, members: NDArray, lengths: NDArray, neighbours: tuple, slopes: NDArray
) -> None:
    """`slopes` has a row for the pairs that are linked, which the graph lists first, and one for the rest."""
    (graph, links, shares), logs = neighbours, np.empty(slopes.shape[1], np.float32)
    for member in members:
        logs[:] = 0
        for end in range(graph.starts[member], graph.starts[member + 1]):
            neighbour, kind = graph.others[end], int(graph.pairs[end] >= links)
            for topic in range(len(logs)):
                logs[topic] += slopes[kind, topic] * shares[neighbour, topic]
        largest, scale = logs.max(), np.float32(1 / lengths[member])
        for topic in range(len(logs)):
            factor[member, topic] = np.exp(max((logs[topic] - largest) * scale, LOWEST_LOG_FACTOR))
