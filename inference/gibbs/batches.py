"""Order tokens into batches that have no row in common."""

import numpy as np
from numba import njit
from numpy.typing import NDArray


@njit(cache=True, nogil=True)
def counting_order(keys: NDArray[np.int32]) -> NDArray[np.int32]:
    """A stable argsort of small non-negative integers, in linear time."""
    starts = np.zeros(np.int64(keys.max()) + 2, np.int64)
    for key in keys:
        starts[key + 1] += 1
    for key in range(1, len(starts)):
        starts[key] += starts[key - 1]
    order = np.empty(len(keys), np.int32)
    for token, key in enumerate(keys):
        order[starts[key]] = token
        starts[key] += 1
    return order


@njit(cache=True, nogil=True)
def gather(source: NDArray, positions: NDArray[np.int32]) -> NDArray:
    """`source[positions]`, for which NumPy would first copy the positions to 64 bits."""
    gathered = np.empty(len(positions), source.dtype)
    for at, position in enumerate(positions):
        gathered[at] = source[position]
    return gathered


@njit(cache=True, nogil=True)
def scatter(source: NDArray, positions: NDArray[np.int32]) -> NDArray:
    """Undo `gather`, for positions that are a permutation."""
    scattered = np.empty_like(source)
    for at, position in enumerate(positions):
        scattered[position] = source[at]
    return scattered


@njit(cache=True, nogil=True)
def interleave(
    rows: NDArray[np.int32], slots: int, streams: int
) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Return an order of the tokens and the sizes of its batches. Only the first `slots` rows can clash.

    The tokens are cut into `streams` runs, so that each keeps its locality. A batch takes the next
    token of each run, and a run whose token shares a row with the batch waits for the next one.
    """
    tokens = len(rows)
    cursors = np.arange(streams + 1) * tokens // streams
    ends = cursors[1:].copy()
    last_batch = np.full(np.int64(rows.max()) + 1 if slots else 0, -1, np.int32)
    order, sizes = np.empty(tokens, np.int32), np.zeros(tokens, np.uint8)
    placed = batch = 0
    while placed < tokens:
        for stream in range(streams):
            token = cursors[stream]
            free = token < ends[stream]
            for slot in range(slots):
                free = free and last_batch[rows[token, slot]] != batch
            if free:
                for slot in range(slots):
                    last_batch[rows[token, slot]] = batch
                order[placed] = token
                placed += 1
                cursors[stream] += 1
                sizes[batch] += 1
        batch += 1
    return order, sizes[:batch].copy()
