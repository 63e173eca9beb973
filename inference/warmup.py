"""Decide when the warm-up has done its work."""

import numpy as np
from numpy.typing import NDArray

TRACE_EVERY = 10
"""The warm-up records the log joint after every so many sweeps."""
CHECK_EVERY = 100
MAX_WARMUP = 2_000


def has_settled(traces: NDArray) -> bool:
    """Whether the log joint, as chains × records, has stopped rising over the later half of the warm-up."""
    earlier, later = np.array_split(traces[:, traces.shape[1] // 2 :], 2, axis=1)
    rise = later.mean(axis=1) - earlier.mean(axis=1)
    return bool(rise.mean() <= later.std(axis=1, ddof=1).mean())
