"""Dirichlet draws that survive small concentrations."""

import numpy as np
from numpy.typing import NDArray


def log_gamma(rng: np.random.Generator, shape: NDArray) -> NDArray[np.float64]:
    """The logarithm of a Gamma draw. Gamma(a) is Gamma(a + 1) · U^(1/a), which cannot underflow."""
    with np.errstate(divide="ignore"):
        return np.log(rng.standard_gamma(shape + 1.0)) - rng.standard_exponential(np.shape(shape)) / shape


def log_dirichlet(rng: np.random.Generator, concentration: NDArray, axis: int) -> NDArray[np.float64]:
    """The logarithm of a draw along `axis`."""
    logs = log_gamma(rng, concentration)
    logs -= logs.max(axis, keepdims=True)
    return logs - np.log(np.exp(logs).sum(axis, keepdims=True))
