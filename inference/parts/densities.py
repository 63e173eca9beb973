"""Probabilities of a link that have a Beta prior, and so are drawn straight from counts of pairs."""

import numpy as np
import numpyro.distributions as dist
from numpy.typing import NDArray
from scipy.special import betaln

from citezoo.inference.parts.terms import Term
from citezoo.inference.structure import Arrays

# A chain's state has 32 bits, and both logarithms must stay finite.
LOWEST, HIGHEST = np.finfo(np.float32).tiny, 1 - np.finfo(np.float32).eps


class Densities:
    def __init__(self, term: Term) -> None:
        self.site = term.site
        self.linked, self.unlinked = term.prior(dist.Beta, "concentration1", "concentration0")

    def draw(self, rng: np.random.Generator, linked: NDArray | int, unlinked: NDArray | int) -> Arrays:
        densities = rng.beta(self.linked + linked, self.unlinked + unlinked)
        return {self.site: np.array(np.clip(densities, LOWEST, HIGHEST), np.float32)}

    def logs(self, parameters: Arrays) -> NDArray:
        """The log probabilities of a link and of none."""
        densities = parameters[self.site].astype(np.float64)
        return np.array([np.log(densities), np.log1p(-densities)])

    def log_joint(self, parameters: Arrays, linked: NDArray | int, unlinked: NDArray | int) -> float:
        """The log density of the prior and of so many pairs."""
        powers = np.array([self.linked + linked, self.unlinked + unlinked]) - 1
        return float(np.sum(powers * self.logs(parameters)) - np.sum(betaln(self.linked, self.unlinked)))
