"""Slice sampling of one coefficient of a Poisson regression with a normal prior (Neal 2003)."""

from math import exp, sqrt
from typing import Any

import numpy as np
from numba import njit

# Only arithmetic that has overflowed gets this far.
MAX_TRIES = 200

inlined = njit(inline="always", error_model="numpy")


@inlined
def _log_density(move: float, slope: float, precision: float, rates: Any, loadings: Any) -> float:
    total = move * (slope - 0.5 * precision * move)
    for term in range(len(rates)):
        total -= rates[term] * (exp(move * loadings[term]) - 1)
    return total


@inlined
def slice_move(rng: np.random.Generator, slope: float, precision: float, rates: Any, loadings: Any) -> float:
    """A move δ from 0 that keeps exp(slope · δ − precision · δ² / 2 − Σ rates · e^(loadings · δ)) invariant.

    That density is log-concave, so the slice is one interval. Any bracket around it gives a uniform
    draw from all of it, and the bracket may therefore depend on the current point.
    """
    curvature = precision
    for term in range(len(rates)):
        curvature += rates[term] * loadings[term] ** 2
    level, right = -rng.standard_exponential(), 3 / sqrt(curvature)
    left = -right
    while _log_density(left, slope, precision, rates, loadings) > level and left:
        left *= 2
    while _log_density(right, slope, precision, rates, loadings) > level and right:
        right *= 2
    found = 0.0
    for _ in range(MAX_TRIES):
        move = left + rng.random() * (right - left)
        if _log_density(move, slope, precision, rates, loadings) > level:
            found = move
            break
        left, right = (move, right) if move < 0 else (left, move)
    return found
