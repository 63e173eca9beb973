"""Small operations on vectors and sparse matrices that several features need."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

TINY = np.float32(1e-20)


def ratio(above: NDArray, below: ArrayLike) -> NDArray:
    """`above / below`, where 0 / 0 is 0."""
    return above / np.maximum(below, TINY)


def unit(vector: NDArray) -> NDArray:
    return ratio(vector, np.linalg.norm(vector))


def strongest(values: NDArray, count: int) -> NDArray:
    """`values`, less the largest of those that miss the first `count` places, and never below 0."""
    missed = np.partition(values, -count - 1)[-count - 1] if count < len(values) else 0
    return np.maximum(values - missed, 0)


def top_rows(scores: NDArray, count: int) -> NDArray[np.intp]:
    """The rows of the highest finite scores, best first. Of equals, the earlier row comes first."""
    last = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    rows = np.flatnonzero((scores >= last) & np.isfinite(scores))
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


def count_pairs(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> csr_array:
    """How often each (row, column) occurs."""
    pairs = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return csr_array((np.ones(len(pairs[0]), np.float32), pairs), shape)


def unit_rows(matrix: csr_array) -> csr_array:
    """Scale each row to length 1, in place."""
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(np.maximum(lengths, TINY), np.diff(matrix.indptr))
    return matrix


def sum_rows(matrix: csr_array, rows: NDArray, weights: NDArray | float = 1) -> NDArray[np.float32]:
    """`weights @ matrix[rows]`, without copying the rows."""
    total, each = np.zeros(matrix.shape[1], np.float32), np.empty(len(rows), np.float32)
    each[:] = weights
    _add_rows(matrix.indptr, matrix.indices, matrix.data, np.asarray(rows, np.intp), each, total)
    return total


@njit(cache=True, nogil=True)
def _add_rows(
    starts: NDArray, columns: NDArray, values: NDArray, rows: NDArray, weights: NDArray, total: NDArray
) -> None:
    for number, row in enumerate(rows):
        weight = weights[number]
        # Unsigned indices spare Numba the test for negative ones.
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            total[np.uint32(columns[at])] += weight * values[at]


@njit(cache=True, nogil=True)
def sum_by(keys: NDArray, values: NDArray, size: int) -> NDArray[np.float32]:
    """The sum of the values of each key. A sparse product is slower, since its rows would be short."""
    total = np.zeros(size, np.float32)
    for at, key in enumerate(keys):
        total[np.uint64(key)] += values[at]
    return total


def pair_up(firsts: NDArray, seconds: NDArray) -> NDArray[np.int64]:
    """One number for each pair of words."""
    return firsts.astype(np.int64) << 32 | seconds


def terms_of(words: NDArray, paired: bool) -> NDArray:
    """The words themselves, or their phrases of two neighbours."""
    return pair_up(words[:-1], words[1:]) if paired else words


@dataclass(frozen=True)
class Postings:
    """An inverted index of words or phrases."""

    terms: NDArray[np.int64]
    """Sorted."""
    counts: csr_array
    """Terms × the things that hold them."""

    @classmethod
    def of(cls, terms: NDArray, holders: NDArray, size: int) -> Self:
        distinct, rows = np.unique(terms.astype(np.int64), return_inverse=True)
        return cls(distinct, count_pairs(rows, holders, (len(distinct), size)))

    def find(self, terms: NDArray) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The rows of those of `terms` that are indexed, and how often each was given."""
        distinct, repeats = np.unique(terms, return_counts=True)
        rows = np.searchsorted(self.terms, distinct)
        found = rows < len(self.terms)
        found[found] = self.terms[rows[found]] == distinct[found]
        return rows[found], repeats[found].astype(np.float32)
