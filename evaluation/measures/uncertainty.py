"""Intervals for means, and tests for paired differences."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

LEVEL = 0.95


class Estimate(NamedTuple):
    """A mean, its 95% interval, and the two-sided p-value of its being zero."""

    mean: float
    low: float
    high: float
    p: float


def estimate(values: ArrayLike, weights: ArrayLike | None = None, overlap: float = 0.0) -> Estimate:
    """The mean of `values` by Student's t. For a paired test, give the differences. NaNs are left out.

    A single value has no interval.

    Args:
        weights: For a weighted mean, such as a log-likelihood for each token over documents.
        overlap: If the values come from repeated splits of one corpus, the size of the test side over
            that of the training side. Such splits are not independent, and this widens the interval
            as Nadeau and Bengio (2003) advise.
    """
    x = np.asarray(values, float)
    w = np.ones(len(x)) if weights is None else np.asarray(weights, float)
    counted = ~np.isnan(x) & (w > 0)
    x, w, n = x[counted], w[counted], int(counted.sum())
    if n < 2 or np.isinf(x).any():
        return Estimate(float(x.mean()) if n else np.nan, np.nan, np.nan, np.nan)
    mean = float(np.average(x, weights=w))
    error = float(np.sqrt(np.var(w / w.mean() * (x - mean), ddof=1) * (1 / n + overlap)))
    reach = float(stdtrit(n - 1, (1 + LEVEL) / 2)) * error
    p = 2 * stdtr(n - 1, -abs(mean) / error) if error else mean == 0
    return Estimate(mean, mean - reach, mean + reach, float(p))
