"""Tell whether the log joint still drifts. One test ends the warm-up and judges the draws."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TRACE_EVERY = 10
"""The warm-up records the log joint after every so many sweeps."""
CHECK_EVERY = 100
# In a shorter trace, a drift that the draws would show is lost in the noise.
MIN_WARMUP, MAX_WARMUP = 600, 2_000

# On real text the log joint creeps up for ever, so a move counts only if it is fast or far.
FAST, FAR = 0.002, 0.02
"""In nats a token: for each 100 sweeps, and in all."""
CLEAR, SUSPECT = 3.5, 2.5
"""How many standard deviations a chain must move to be called drifting, and to prolong the warm-up."""
LEAST_NATS = 10
"""On a tiny corpus the log joint takes few values, and any smaller move is one step among them."""
MEMORY = 100
"""A trace of about this many sweeps, or fewer, understates its own standard deviation."""


class Drift(NamedTuple):
    """For each chain, how the log joint moved from the first tenth of a trace to its last half."""

    move: NDArray
    """In nats a token."""
    rate: NDArray
    """The move for each 100 sweeps."""
    drifting: NDArray[np.bool_]


def measure_drift(lp: NDArray, tokens: int, every: int, deviations: float = CLEAR) -> Drift:
    """Geweke's comparison, on chains × records of the log joint that lie `every` sweeps apart."""
    chains, records = lp.shape
    traces = np.asarray(lp, np.float64) / tokens
    early, late = traces[:, : max(2, records // 10)], traces[:, records // 2 :]
    move = late.mean(axis=1) - early.mean(axis=1)
    rate = 100 * move / (every * (records - (early.shape[1] + late.shape[1]) / 2))
    matters = ((abs(rate) > FAST) | (abs(move) > FAR)) & (abs(move) * tokens > LEAST_NATS)

    spread = _spread_about_line(late)
    noise = deviations * np.maximum(spread, np.median(spread)) * np.sqrt(1 + MEMORY / (every * records))
    alone = abs(move) > noise
    # A move that is doubtful in one chain is clear when the others make it too.
    together = (abs(move.mean()) > noise.mean() / np.sqrt(chains)) & (move * move.mean() > 0)
    return Drift(move, rate, matters & (alone | together))


def has_settled(traces: NDArray, tokens: int) -> bool:
    """Whether no chain drifted in the later half of the warm-up, given as chains × records."""
    if TRACE_EVERY * traces.shape[1] < MIN_WARMUP:
        return False
    later = traces[:, traces.shape[1] // 2 :]
    return not measure_drift(later, tokens, TRACE_EVERY, SUSPECT).drifting.any()


def _spread_about_line(traces: NDArray) -> NDArray:
    steps = np.arange(traces.shape[1]) - (traces.shape[1] - 1) / 2
    centred = traces - traces.mean(axis=1, keepdims=True)
    return (centred - np.outer(centred @ steps / (steps @ steps), steps)).std(axis=1, ddof=2)
