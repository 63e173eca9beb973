"""Order tokens into batches that have no row in common."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from citezoo.inference.gibbs.simd import keep_rolled


@njit(cache=True, nogil=True)
def _first_places(keys: NDArray[np.int32]) -> NDArray[np.int64]:
    """Where each key would start if they were sorted. The keys are small and not negative."""
    places = np.zeros(np.int64(keys.max()) + 2, np.int64)
    for key in keys:
        places[key + 1] += 1
    for key in range(1, len(places)):
        places[key] += places[key - 1]
    return places


@njit(cache=True, nogil=True)
def counting_order(keys: NDArray[np.int32], order: NDArray[np.int32]) -> NDArray[np.int64]:
    """Set `order` to a stable argsort of the keys, and return where each key ends in it."""
    places = _first_places(keys)
    for token, key in enumerate(keys):
        order[places[key]] = token
        places[key] += 1
    return places[:-1]


@njit(cache=True, nogil=True)
def sorted_by(records: NDArray[np.int32], column: int) -> NDArray[np.int32]:
    """Records that are given as fields × tokens, as tokens × fields in the stable order of one field."""
    places, moved = _first_places(records[column]), np.empty(records.shape[::-1], np.int32)
    for token, key in enumerate(records[column]):
        place = places[key]
        places[key] = place + 1
        for field in range(len(records)):
            keep_rolled()
            moved[place, field] = records[field, token]
    return moved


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
    records: NDArray[np.int32], slots: int, streams: int, rows: NDArray[np.int32], order: NDArray[np.int32]
) -> NDArray[np.uint8]:
    """Write each record's rows to `rows` and its last field to `order`, in batches, and return their sizes.

    The tokens are cut into `streams` runs, so that each keeps its locality. A batch takes the next
    token of each run, and a run whose token shares one of its first `slots` rows with the batch waits.
    """
    tokens, fields = records.shape
    cursors = np.arange(streams + 1) * tokens // streams
    ends, highest = cursors[1:].copy(), 0
    for token in range(tokens):
        for slot in range(slots):
            highest = max(highest, records[token, slot])
    last_batch, sizes = np.full(highest + 1, -1, np.int32), np.empty(tokens, np.uint8)
    placed = batch = 0
    while placed < tokens:
        before = placed
        for stream in range(streams):
            token = cursors[stream]
            if token == ends[stream]:
                continue
            free = True
            for slot in range(slots):
                keep_rolled()
                free &= last_batch[records[token, slot]] != batch
            if free:
                for slot in range(fields - 1):
                    keep_rolled()
                    rows[placed, slot] = item = records[token, slot]
                    if slot < slots:
                        last_batch[item] = batch
                order[placed], cursors[stream] = records[token, fields - 1], token + 1
                placed += 1
        sizes[batch] = placed - before
        batch += 1
    return sizes[:batch].copy()
