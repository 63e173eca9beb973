"""Stochastic variational inference (Hoffman, Blei, Wang and Paisley 2013), for any prior.

The topics are summed out. A Dirichlet table that only tokens read gets a Dirichlet factor, which
follows natural gradients, even if its concentration is learned. All else gets a `NormalGuide`.
"""

from functools import cached_property, partial, reduce

import jax
import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma

from citezoo.corpus.checks import real_number, whole_number
from citezoo.inference.engine import Method
from citezoo.inference.structure import DOC_TOPICS, Arrays, Structure
from citezoo.inference.summed.density import Density
from citezoo.inference.summed.expectation import expected_counts
from citezoo.inference.summed.optimiser import Climber, Optimiser
from citezoo.inference.summed.point import Point
from citezoo.inference.summed.svi.batches import Batch, deal
from citezoo.inference.summed.svi.guide import NormalGuide

# How often a batch's mixtures are refitted before the shared tables move.
LOCAL_PASSES = 10
# The objective is noisy under a normal guide, so it is judged over more iterations.
WINDOW, NOISY_WINDOW = 3, 25
# Under a small concentration, E log of a cell with few tokens is so low that a young fit sets hard
# where it began. So for this many windows the logs of the means stand in.
SOFT_WINDOWS = 3
DRAWS_FOR_MEAN = 64
SMALLEST_LOG = -200.0


class SVI(Optimiser):
    """An iteration passes once over the corpus, `batch_size` documents at a time.

    It stops when an iteration gains less than `tolerance` a token. `learning_rate` is Adam's, at the start.
    """

    method: Method = "variational"

    def __init__(
        self,
        structure: Structure,
        threads: int = 1,
        *,
        batch_size: int = 256,
        learning_rate: float = 0.1,
        tolerance: float = 2e-4,
    ) -> None:
        batch_size = whole_number("batch_size", batch_size, 1)
        learning_rate = real_number("learning_rate", learning_rate, 1e-9, 10)
        super().__init__(structure, tolerance)
        with jax.enable_x64(True):
            self.density = density = Density(structure)
        self.dims = density.dims
        closed = density.dirichlets - density.read_by_rest
        self.conjugate = [name for name, table in structure.tables.items() if table.site in closed]
        self.guide = NormalGuide(density, self.conjugate, learning_rate)
        documents = len(structure.corpus) if structure.corpus and density.groups else 1
        self.batches = deal(structure, density.groups, -(-documents // batch_size))

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> "SVIChain":
        if state is None:
            counts, adam = self.first_counts(key), self.guide.start(np.random.default_rng(key))
            state = {f"factor/{name}": counts[name] + self._first_prior(name) for name in self.conjugate}
            state |= {f"adam/{number}": leaf for number, leaf in enumerate(adam)}
        return SVIChain(self, key, state)

    def _first_prior(self, name: str) -> NDArray | float:
        """At least one, so that the start rules nothing out. Seed words then steer it."""
        prior = self.structure.tables[name].concentration
        return 1.0 if prior is None else prior + 1


class SVIChain(Climber):
    def __init__(self, engine: SVI, key: NDArray[np.uint32], state: Arrays) -> None:
        super().__init__(engine, state, NOISY_WINDOW if engine.guide.size else WINDOW)
        self.engine, self.guide, self.key = engine, engine.guide, key
        self.factors = {name: np.array(state[f"factor/{name}"]) for name in engine.conjugate}
        self.adam = [leaf for name, leaf in sorted(state.items()) if name.startswith("adam/")]

    @property
    def is_soft(self) -> bool:
        return self.iterations < SOFT_WINDOWS * self.window

    @property
    def converged(self) -> bool:
        return self.iterations > (SOFT_WINDOWS + 1) * self.window and super().converged

    def improve(self) -> float:
        rng, batches = np.random.default_rng([*self.key, self.iterations]), self.engine.batches
        is_noisy = len(batches) > 1 or self.guide.size
        for step, number in enumerate(rng.permutation(len(batches)), self.iterations * len(batches)):
            rate = (2 + step / 5) ** -0.7 if is_noisy else 1.0
            self._learn(batches[number], rng.standard_normal(self.guide.size), rate)
        self.__dict__.pop("point", None)
        return self.bound()

    def bound(self) -> float:
        """The evidence lower bound, from one draw of the normal guide. Its noise is always the same."""
        noise = np.random.default_rng(0).standard_normal(self.guide.size)
        drawn, total = self.guide.draw(self.adam, noise, self.factors), 0.0
        weights = dict(drawn.tables)
        for name in self.factors:
            weights[name], shifts = self._weights(name, slice(None))
            for group in self.engine.density.groups:
                if name in group.tables:
                    total += group.counts @ shifts[group.items[group.tables.index(name)]]
        total += expected_counts(self.engine.density.groups, weights, ())[1]
        return float(total + self.guide.bound(self.adam, noise, self.factors))

    def _learn(self, batch: Batch, noise: NDArray, rate: float) -> None:
        """Move the shared factors `rate` of the way to what a corpus of copies of `batch` would say."""
        drawn, rows = self.guide.draw(self.adam, noise, self.factors), batch.rows
        weights = {name: table[rows[name]] for name, table in drawn.tables.items()}
        weights |= {name: self._weights(name, rows[name], self.is_soft)[0] for name in self.factors}
        if DOC_TOPICS in self.factors:
            counts = self._fit_mixtures(batch, weights, drawn.concentrations[DOC_TOPICS])
        else:
            counts = expected_counts(batch.groups, weights)[0]

        copies = len(self.engine.batches)
        for name in self.factors.keys() - {DOC_TOPICS}:
            factor = self.factors[name] = (1 - rate) * self.factors[name] + rate * drawn.concentrations[name]
            factor[rows[name]] += rate * copies * counts[name]
        if self.guide.size:
            scaled = {name: np.zeros(table.shape) for name, table in drawn.tables.items()}
            for name, table in scaled.items():
                table[rows[name]] = copies * counts[name]
            self.adam = self.guide.climb(self.adam, noise, self.factors, scaled)

    def _fit_mixtures(self, batch: Batch, weights: Arrays, concentration: NDArray) -> Arrays:
        """Update the factors of the batch's own documents, and return the expected counts."""
        factor, documents = self.factors[DOC_TOPICS], batch.rows[DOC_TOPICS]
        prior = np.broadcast_to(concentration, factor.shape)[documents]
        factor[documents] += 1  # otherwise a topic that a document has lost never comes back
        for left in reversed(range(LOCAL_PASSES)):
            weights[DOC_TOPICS] = self._weights(DOC_TOPICS, documents, self.is_soft)[0]
            counts = expected_counts(batch.groups, weights, [DOC_TOPICS] if left else None)[0]
            factor[documents] = prior + counts[DOC_TOPICS]
        return counts

    def _weights(self, name: str, items: NDArray | slice, soft: bool = False) -> tuple[NDArray, NDArray]:
        """exp E log of some items of a table, each over its largest value, and the logs of those values."""
        factor = self.factors[name]
        rows = factor[items]
        is_mixture = self.structure.tables[name].is_mixture
        log = np.log if soft else digamma
        logs = log(rows) - log(rows.sum(axis=1, keepdims=True) if is_mixture else factor.sum(axis=0))
        shifts = logs.max(axis=1)
        return np.exp(np.maximum(logs - shifts[:, None], SMALLEST_LOG)), shifts

    @cached_property
    def point(self) -> Point:
        """The guide's mean."""
        rng, draws = np.random.default_rng(self.key), DRAWS_FOR_MEAN if self.guide.size else 1
        noises = (rng.standard_normal(self.guide.size) for _ in range(draws))
        points = (self.guide.draw(self.adam, noise, self.factors) for noise in noises)
        mean = jax.tree.map(lambda total: total / draws, reduce(partial(jax.tree.map, np.add), points))
        for name, factor in self.factors.items():
            axis = int(self.structure.tables[name].is_mixture)
            mean.tables[name] = factor / factor.sum(axis, keepdims=True)
        return mean

    def state(self) -> Arrays:
        factors = {f"factor/{name}": factor.copy() for name, factor in self.factors.items()}
        return super().state() | factors | {f"adam/{number}": leaf for number, leaf in enumerate(self.adam)}
