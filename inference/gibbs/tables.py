"""One chain's tables, in the form that the sweep reads and writes."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import gammaln

from citezoo.inference.dirichlet import log_dirichlet
from citezoo.inference.engine import ALL, Items
from citezoo.inference.gibbs.cells import add_tokens, bincount, log_rising, sparse_counts, swap_prior
from citezoo.inference.gibbs.plan import Plan
from citezoo.inference.gibbs.simd import aligned_zeros
from citezoo.inference.gibbs.sweep import Weights
from citezoo.inference.structure import Arrays

# A float32 cell gives its count back exactly below this.
CELL_LIMIT = 2**22
# Below this, a product of three cells and two tallies could underflow.
SMALLEST_WEIGHT = 1e-10
# Each thread writes its tallies for every token, so they lie a page apart.
TALLY_GAP = 1024


class CountTables:
    """The counts that follow from `topics`, with each table's concentration, or its value if it is held."""

    def __init__(self, plan: Plan, topics: NDArray[np.uint16], values: Arrays) -> None:
        self.plan, self.topics, self.specs = plan, topics, plan.structure.tables
        self.size = plan.structure.topics
        self.concentrations: Arrays = {}
        self._prior_sums: Arrays = {}
        self._row_terms: dict[str, float] = {}

        prior_rows = {name: 1 if name in plan.held else len(values[name]) for name in plan.rows}
        ends = np.cumsum([0, *prior_rows.values()])
        self._priors = dict(zip(plan.rows, map(slice, ends, ends[1:]), strict=True))
        prior_of = [
            ends[n] + np.arange(self.specs[name].items) % prior_rows[name] for n, name in enumerate(plan.rows)
        ]
        tallies = plan.blocks * len(plan.tallies)
        self.weights = Weights(
            values=aligned_zeros(sum(map(len, prior_of)), plan.width, np.float32),
            priors=aligned_zeros(ends[-1], plan.width, np.float32),
            prior_of=np.concatenate([[], *prior_of]).astype(np.int32),
            tallies=aligned_zeros(tallies, plan.width + TALLY_GAP, np.int32),
            tally_priors=np.ones((tallies, plan.width), np.float32),
        )
        for task, span in plan.jobs:
            for slot in range(task.collapsed):
                add_tokens(self.weights.values, task.rows, slot, topics[span], 0)
            if len(task.tallies):
                self.weights.tallies[task.tallies, : self.size] += bincount(topics[span], self.size)
        self.set(values)
        self._heavy = {
            n: np.flatnonzero(plan.usage[n] >= CELL_LIMIT) for n in plan.rows if n not in plan.held
        }
        self.check_exact()

    def set(self, values: Arrays) -> None:
        """Give held tables new values, and collapsed ones new concentrations."""
        for name, value in values.items():
            if name in self.plan.held:
                np.maximum(value, SMALLEST_WEIGHT**2, out=self._padded(name)[:, : self.size])
            else:
                self._set_concentration(name, np.maximum(value, SMALLEST_WEIGHT, dtype=np.float64))

    def _set_concentration(self, name: str, concentration: NDArray) -> None:
        plan, spec = self.plan, self.specs[name]
        self.concentrations[name] = concentration
        if name in plan.rows:
            old = self.weights.priors[self._priors[name]]
            new = np.zeros_like(old)
            new[:, : self.size] = concentration
            swap_prior(self._padded(name), old, new)
            old[:] = new
        if spec.is_mixture:
            sums = concentration.mean(axis=1) * self.size
            self._row_terms[name] = float(np.sum(gammaln(sums) - gammaln(sums + plan.usage[name])))
            self._prior_sums[name] = concentration
        else:
            in_block = plan.block_of[name] == np.arange(plan.blocks)[:, None]
            is_flat = len(concentration) == 1
            self._prior_sums[name] = (in_block.sum(1, keepdims=True) if is_flat else in_block) @ concentration
        if name in plan.tallies:
            self.weights.tally_priors[plan.tallies[name], : self.size] = self._prior_sums[name]

    def _padded(self, name: str) -> NDArray[np.float32]:
        return self.weights.values[self.plan.rows[name]]

    def _tallies(self, name: str) -> NDArray[np.int32]:
        return self.weights.tallies[self.plan.tallies[name], : self.size]

    def totals(self, name: str) -> NDArray[np.float64]:
        """Count plus prior for each topic, over a whole table that has tallies."""
        return self._tallies(name).sum(axis=0) + self._prior_sums[name].sum(axis=0)

    def tokens_per_topic(self) -> NDArray:
        counts = np.zeros(self.size, np.int64)
        groups = list(self.plan.structure.groups)
        # Tallies already count most tokens. Take each whose groups are not yet counted.
        for name in self.plan.tallies:
            others = [group for group in groups if group.items(name) is None]
            tally = self._tallies(name).sum(axis=0)
            if sum(map(len, groups)) - sum(map(len, others)) == tally.sum():
                counts, groups = counts + tally, others
        for group in groups:
            counts += bincount(self.topics[self.plan.spans[group.mixture.site]], self.size)
        return counts

    def draw_masses(self, rng: np.random.Generator) -> NDArray[np.float32]:
        """For each tally, the factor that is held so that threads need not share it."""
        masses = np.ones_like(self.weights.tally_priors)
        for name, tallies in self.plan.tallies.items():
            if name in self.plan.shared:
                logs = log_dirichlet(rng, self.totals(name), axis=0)
            else:
                logs = log_dirichlet(rng, self._tallies(name) + self._prior_sums[name], axis=0)
            masses[tallies, : self.size] = np.exp(logs)
        return masses

    def cells(self, name: str, items: Items = ALL) -> NDArray:
        """Count plus prior, or the value of a held table."""
        return (
            self.totals(name)[None][items]
            if name in self.plan.shared
            else self._padded(name)[items, : self.size]
        )

    def mean(self, name: str, items: Items = ALL) -> NDArray:
        """A collapsed table's mean given the topics, or a held table's value."""
        cells = self.cells(name, items)
        if name in self.plan.held:
            return cells.copy()
        if self.specs[name].is_mixture:
            return cells / cells.sum(axis=1, keepdims=True)
        return cells / self.totals(name).astype(np.float32)

    def counts(self, name: str) -> csr_array:
        if name in self.plan.shared:
            return csr_array(self._tallies(name).sum(axis=0, keepdims=True))
        return csr_array(self._sparse_counts(name), shape=(self.specs[name].items, self.size))

    def _sparse_counts(self, name: str) -> tuple[NDArray, NDArray, NDArray]:
        rows, cells = self.plan.rows[name], self._padded(name)
        if name in self.plan.held:
            cells = np.zeros_like(cells)
            for task, span in self.plan.jobs:
                for slot, first in enumerate(task.rows[0]):
                    if rows.start <= first < rows.stop:
                        add_tokens(cells, task.rows, slot, self.topics[span], rows.start)
        return sparse_counts(
            cells, self.weights.priors[self._priors[name]], min(cells.size, len(self.topics))
        )

    def log_likelihood(self, name: str) -> float:
        """The log probability of the draws from one table, which is integrated out unless it is held."""
        if name in self.plan.shared:
            prior = np.broadcast_to(self.concentrations[name], (1, self.size))
            return self._row_terms[name] + float(np.sum(gammaln(self.totals(name)) - gammaln(prior)))
        counts, topics, starts = self._sparse_counts(name)
        if name in self.plan.held:
            items = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
            return float(np.sum(counts * np.log(self._padded(name)[items, topics], dtype=np.float64)))
        cells = log_rising(counts, topics, starts, np.ascontiguousarray(self.concentrations[name]))
        if self.specs[name].is_mixture:
            return cells + self._row_terms[name]
        return cells + float(np.sum(gammaln(self._prior_sums[name].sum(axis=0)) - gammaln(self.totals(name))))

    def check_exact(self) -> None:
        """Refuse to go on once a cell is too large to hold its count."""
        for name, items in self._heavy.items():
            if len(items) and self._padded(name)[items].max() >= CELL_LIMIT:
                raise ValueError(
                    f"One item of {name!r} has over {CELL_LIMIT:,} tokens in one topic, which is past the "
                    "limit of exact counts. Drop the most frequent words, or use more topics."
                )
