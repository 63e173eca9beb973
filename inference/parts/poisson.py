"""EM for `PoissonLinks`, in time linear in the tokens and the links.

With u_dk = S_d θ_dk / T_k and T_k = Σ_d S_d θ_dk, a link is one more token: it picks a topic by its
volume, and both of its ends from that topic's u. Only T ties the documents together. The tangent of
−log T lies below it, so the M-step maximises a bound, and the objective never falls.
"""

import numpy as np
import numpyro.distributions as dist
from numpy.typing import NDArray
from scipy.special import gammaln

from citezoo.inference.parts.clusters import Clusters
from citezoo.inference.parts.reading import checked_pairs, table_name, without_parts
from citezoo.inference.seeding import seeds
from citezoo.inference.structure import Arrays, Structure
from citezoo.inference.summed.em import EM, SMALLEST_COUNT, EMChain
from citezoo.inference.summed.expectation import Distinct, expected_counts
from citezoo.inference.summed.point import Point

VOLUMES, ENDS = "volumes", "ends"
MAX_NEWTON_STEPS = 100


class PoissonEM(EM):
    def __init__(self, structure: Structure, threads: int = 1, *, tolerance: float = 1e-4) -> None:
        [links] = structure.parts
        volumes = links.latent("volumes")
        propensities = None if links["propensities"] is None else links.latent("propensities")
        super().__init__(without_parts(structure, [volumes, propensities]), tolerance=tolerance)

        self.weight, self.mixtures = links.times(), table_name(structure, links.latent("mixtures"))
        self.volumes, self.propensities = volumes.site, propensities.site if propensities else None
        self.gammas = {
            x.site: x.prior(dist.Gamma, "concentration", "rate") for x in (volumes, propensities) if x
        }
        pairs = checked_pairs(links, structure.tables[self.mixtures].items)
        items = np.array([np.zeros_like(pairs[:, 0]), *pairs.T])
        self.links = Distinct((VOLUMES, ENDS, ENDS), items, np.full(len(pairs), self.weight))
        self.dims = {self.volumes: ("topic",)}
        self.means = {self.propensities: ("document",)} if self.propensities else {}

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> "PoissonChain":
        return PoissonChain(self, state or self.first_state(key))

    def first_state(self, key: NDArray[np.uint32]) -> Arrays:
        state, topics = super().first_state(key), self.structure.topics
        if not seeds(self.structure):  # which choose the start themselves
            clusters = Clusters(self.structure, self.mixtures, self.links.items[1:].T)
            labels = clusters.split(np.random.default_rng(key), topics)
            state[self.mixtures] = (state[self.mixtures] + (labels[:, None] == np.arange(topics))) / 2
        return state | {name: shape / rate for name, (shape, rate) in self.gammas.items()}


class PoissonChain(EMChain):
    def __init__(self, engine: PoissonEM, state: Arrays) -> None:
        super().__init__(engine, state)
        self.engine, self.rates = engine, {name: state[name] for name in engine.gammas}

    def expect(self) -> tuple[Arrays, float]:
        engine, volumes = self.engine, self.rates[self.engine.volumes]
        ends = self._propensities() * self.tables[engine.mixtures]
        tables = {VOLUMES: 2 * volumes[None], ENDS: ends / ends.sum(axis=0)}
        (counts, of_tokens), (link_counts, of_links) = (
            super().expect(),
            expected_counts([engine.links], tables),
        )
        priors = sum(_log_gamma(self.rates[name], *prior) for name, prior in engine.gammas.items())
        self._ends = link_counts[ENDS]
        return counts, of_tokens + of_links - engine.weight * volumes.sum() + priors

    def maximise(self, name: str, counts: NDArray) -> NDArray:
        """The mixtures' M-step also moves the volumes and the propensities."""
        engine = self.engine
        if name != engine.mixtures:
            return super().maximise(name, counts)
        ends, propensities = self._ends, self._propensities()
        prices = ends.sum(axis=0) / (propensities * self.tables[name]).sum(axis=0)
        prior = self.structure.tables[name].concentration
        mixtures = priced_mixtures(
            counts + ends + (SMALLEST_COUNT if prior is None else prior), propensities * prices
        )

        shape, rate = engine.gammas[engine.volumes]
        self.rates[engine.volumes] = (ends.sum(axis=0) / 2 + shape) / (engine.weight + rate)
        if engine.propensities:
            shape, rate = engine.gammas[engine.propensities]
            moved = (ends.sum(axis=1) + shape) / (mixtures @ prices + rate)
            # The links do not mind a common factor, so take the one that the prior likes best.
            self.rates[engine.propensities] = moved * shape.sum() / (rate @ moved)
        return mixtures

    def _propensities(self) -> NDArray:
        return self.rates[self.engine.propensities][:, None] if self.engine.propensities else np.ones((1, 1))

    @property
    def point(self) -> Point:
        return super().point._replace(parameters={name: self.rates[name] for name in self.engine.dims})

    def means(self) -> Arrays:
        return {name: self.rates[name] for name in self.engine.means}

    def state(self) -> Arrays:
        return super().state() | self.rates


def priced_mixtures(counts: NDArray, prices: NDArray) -> NDArray:
    """The rows θ that sum to one and maximise Σ_k counts_k log θ_k − prices_k θ_k.

    They are counts / (λ + prices). Newton's method on the inverse of their sum climbs to λ from below.
    """
    prices = prices - prices.min(axis=1, keepdims=True)
    multiplier = np.maximum(
        (counts - prices).max(axis=1, keepdims=True),
        counts.sum(axis=1, keepdims=True) - prices.max(axis=1, keepdims=True),
    )
    for _ in range(MAX_NEWTON_STEPS):
        mixtures = counts / (multiplier + prices)
        total = mixtures.sum(axis=1, keepdims=True)
        if np.all(total < 1 + 1e-9):
            break
        multiplier += total * (total - 1) / (mixtures / (multiplier + prices)).sum(axis=1, keepdims=True)
    return mixtures / total


def _log_gamma(value: NDArray, shape: NDArray, rate: NDArray) -> float:
    """The density of log `value`, which is the counterpart of the softmax basis."""
    return float(np.sum(shape * np.log(rate * value) - rate * value - gammaln(shape)))
