"""Dirichlet draws that survive small concentrations."""

import numpy as np
from numpy.typing import NDArray


def log_dirichlet(rng: np.random.Generator, concentration: NDArray, axis: int) -> NDArray[np.float64]:
    """The logarithm of a draw along `axis`. Gamma(a) is Gamma(a + 1) · U^(1/a), which cannot underflow."""
    with np.errstate(divide="ignore"):
        logs = np.log(rng.standard_gamma(concentration + 1.0))
        logs -= rng.standard_exponential(concentration.shape) / concentration
    logs -= logs.max(axis, keepdims=True)
    return logs - np.log(np.exp(logs).sum(axis, keepdims=True))
