"""One chain of `SourceGibbs`: every token's source and topic, and the counts that follow from them."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import gammaln

from citezoo.inference.engine import ALL, INFLUENCE, Chain, Items
from citezoo.inference.gibbs.batches import gather
from citezoo.inference.gibbs.cells import add_tokens, bincount, log_rising
from citezoo.inference.gibbs.simd import WIDTH, aligned_zeros
from citezoo.inference.gibbs.state import check_state, check_topics, generator
from citezoo.inference.gibbs.tables import SMALLEST_WEIGHT
from citezoo.inference.parts import source_sweep
from citezoo.inference.parts.source_sweep import Cells, Sums, new_scratch
from citezoo.inference.structure import DOC_TOPICS, Arrays
from citezoo.inference.updates.combined import as_32_bits
from citezoo.models.priors.base import OTHER_TABLES

if TYPE_CHECKING:
    from citezoo.inference.parts.sources import Job, SourceGibbs

SLOTS = "source_slots"


class SourceChain(Chain):
    def __init__(
        self, engine: "SourceGibbs", key: NDArray[np.uint32], topics: NDArray, parameters: Arrays
    ) -> None:
        check_topics(engine.structure, np.asarray(topics))
        self.engine, self.key, self.specs = engine, key, engine.structure.tables
        self.size, self.latents = engine.structure.topics, as_32_bits(parameters)
        self.topics, self.slots = np.array(topics, np.uint16), self.latents[SLOTS]
        self._check_slots()
        rows = sum(table.items for table in self.specs.values())
        follows = np.repeat(
            [name not in engine.held for name in self.specs], [t.items for t in self.specs.values()]
        )
        self.width = -(-self.size // WIDTH) * WIDTH
        counts, priors = (aligned_zeros(rows, self.width, kind) for kind in (np.int32, np.float32))
        self.cells = Cells(counts, priors, follows.astype(np.float32))
        self.counts, self.priors = (
            {n: x[at, : self.size] for n, at in engine.rows.items()} for x in (counts, priors)
        )
        self.picks: list[NDArray[np.int32]] = []
        for job in engine.jobs:
            picked = self._picked(job)
            self.picks.append(bincount(picked, len(job.task.rows)))
            for read in (gather(job.task.rows, picked), job.task.emitted):
                add_tokens(self.cells.counts, read[:, None], 0, self.topics[job.span], 0)

        self._concentrations: Arrays = {}
        self._prior_sums: Arrays = {}
        self._set(engine.updates.values(self.latents))

    def _check_slots(self) -> None:
        check_state(self.slots.shape == self.topics.shape and self.slots.dtype == np.uint16)
        for job in self.engine.jobs:
            check_state(
                np.all(self.slots[job.span] < gather(job.sources.sizes.astype(np.int32), job.task.document))
            )

    def _picked(self, job: "Job") -> NDArray:
        return gather(job.task.starts.astype(np.int32), job.task.document) + self.slots[job.span]

    def _set(self, values: Arrays) -> None:
        """Give held tables new values, and collapsed ones new concentrations."""
        for name, value in values.items():
            floor = SMALLEST_WEIGHT**2 if name in self.engine.held else SMALLEST_WEIGHT
            self._concentrations[name] = np.atleast_2d(np.maximum(value, floor, dtype=np.float64))
            priors = self.priors[name]
            priors[:] = self._concentrations[name]
            self._prior_sums[name] = priors.sum(axis=int(self.specs[name].is_mixture), dtype=np.float64)

    def _totals(self, name: str) -> NDArray[np.float64]:
        """What each of a table's distributions must be divided by."""
        if name in self.engine.held:
            return self._prior_sums[name].copy()
        return self._prior_sums[name] + self.counts[name].sum(int(self.specs[name].is_mixture))

    def _arguments(self, job: "Job", picks: NDArray) -> tuple[tuple, NDArray]:
        """What the compiled code needs of one group, and its working memory."""
        of_rows = np.ones(len(self.cells.follows))
        for name, table in self.specs.items():
            if table.is_mixture:
                of_rows[self.engine.rows[name]] = self._totals(name)
        sums, choices = (
            Sums(picks, of_rows, self._totals(job.emission)),
            (self.slots[job.span], self.topics[job.span]),
        )
        return (self.cells, job.task, sums, choices), new_scratch(job.task, sums, self.width)

    def step(self, sweep: int) -> None:
        rng = generator(self.key, sweep + 1)
        self.engine.updates.step(sweep, rng, self.latents, self._counts, self._set)
        for job, picks in zip(self.engine.jobs, self.picks, strict=True):
            arguments, scratch = self._arguments(job, picks)
            source_sweep.sweep(*arguments, rng.integers(2**63), scratch)

    def leave_out(self, tokens: NDArray) -> NDArray:
        """The log probability of these tokens' words, each given all the other tokens."""
        logs = np.empty(len(tokens))
        for job, picks in zip(self.engine.jobs, self.picks, strict=True):
            mine = (job.span.start <= tokens) & (tokens < job.span.stop)
            (arguments, scratch), found = self._arguments(job, picks), np.empty(mine.sum())
            source_sweep.leave_out(*arguments, tokens[mine] - job.span.start, scratch, found)
            logs[mine] = found
        return logs

    def assignments(self) -> Arrays:
        """The current topic and source of every token, by the names of their sites."""
        slots = {job.slot_site: self.slots[job.span].copy() for job in self.engine.jobs if job.slot_site}
        return self.engine.assignments(self.topics.copy()) | slots

    def state(self) -> Arrays:
        return {
            "assignments": self.topics.astype(np.min_scalar_type(self.size - 1)),
            **as_32_bits(self.latents),
        }

    def stats(self) -> dict[str, float]:
        priors = self.engine.updates.log_prior(self.latents)
        picks = sum(map(_log_picks, self.engine.jobs, self.picks))
        return {"lp": priors + picks + sum(map(self._log_likelihood, self.specs))}

    def _log_likelihood(self, name: str) -> float:
        counts = self._counts(name)
        if name in self.engine.held:
            return float(counts.multiply(np.log(self.priors[name], dtype=np.float64)).sum())
        cells = log_rising(
            counts.data, counts.indices, counts.indptr, np.ascontiguousarray(self._concentrations[name])
        )
        return cells + float(np.sum(gammaln(self._prior_sums[name]) - gammaln(self._totals(name))))

    def _counts(self, name: str) -> csr_array:
        return csr_array(self.counts[name])

    def topic_shares(self) -> NDArray:
        mixtures = (self.counts[name] for name, table in self.specs.items() if table.is_mixture)
        return np.sum([counts.sum(axis=0) for counts in mixtures], axis=0) / len(self.topics)

    def parameters(self) -> Arrays:
        return self.engine.updates.report(self.latents)

    def table(self, name: str, items: Items = ALL) -> NDArray:
        if name in self.engine.held:
            return self.priors[name][items].copy()
        cells = self.counts[name][items].astype(np.float32) + self.priors[name][items]
        if self.specs[name].is_mixture:
            return cells / cells.sum(axis=1, keepdims=True)
        return cells / self._totals(name).astype(np.float32)

    def concentration(self, name: str) -> NDArray | None:
        return None if name in self.engine.held else self._concentrations[name]

    def snapshot(self) -> dict[str, csr_array]:
        return {name: self._counts(name) for name in self.specs}

    def means(self) -> Arrays:
        """Each document's share of words in each topic, and the share that came through each of its links."""
        corpus = self.engine.structure.corpus
        if corpus is None or not self.engine.means:
            return {}
        # The last row takes the tokens that came through no link.
        topics, links = (
            np.zeros((size, self.size), np.int32) for size in (len(corpus), len(corpus.links) + 1)
        )
        for job in self.engine.word_jobs:
            add_tokens(topics, job.task.document[:, None], 0, self.topics[job.span], 0)
            if job.sources.links is not None:
                through = gather(job.sources.links.astype(np.int32), self._picked(job))
                add_tokens(links, through[:, None], 0, self.topics[job.span], 0)
        mixtures = topics + OTHER_TABLES
        means = {
            DOC_TOPICS: mixtures / mixtures.sum(axis=1, keepdims=True),
            INFLUENCE: links[:-1] / np.maximum(corpus.lengths, 1)[corpus.links[:, :1]],
        }
        return {name: means[name] for name in self.engine.means}


def _log_picks(job: "Job", picks: NDArray) -> float:
    """The log probability of the sources that a group's tokens picked, with their weights integrated out."""
    owners, concentration = job.sources.owners, job.task.concentration.astype(np.float64)
    used = job.sources.sizes > 0
    sums, tokens = (np.bincount(owners, x, len(used))[used] for x in (concentration, picks))
    if not job.task.learns:
        return -float(tokens @ np.log(sums))
    of_sources = gammaln(concentration + picks) - gammaln(concentration)
    return float(of_sources.sum() + np.sum(gammaln(sums) - gammaln(sums + tokens)))
