"""Match topics whose labels have switched, within a chain or between chains."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_array

# Two topics are the same one when the cosine of their word distributions reaches this.
MATCH = 0.8
# A topic with less than this part of an even share of the tokens holds only noise.
NEARLY_EMPTY = 0.1
CELLS_PER_BLOCK = 2**16


def cosines(left: NDArray, right: NDArray) -> NDArray:
    """The cosine of each topic of `left` with the same topic of `right`. Both are items × topics."""
    return np.einsum("ik,ik->k", left, right) / (_norms(left) * _norms(right))


def match_topics(reference: NDArray, table: NDArray, classes: NDArray) -> NDArray[np.intp]:
    """For each topic of `reference`, its partner in `table`. Only equal `classes` may pair."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and not needed before the first draw

    similarity = (reference.T @ table) / np.outer(_norms(reference), _norms(table))
    return linear_sum_assignment(np.where(classes[:, None] == classes, similarity, -np.inf), maximize=True)[1]


def follow_labels(reference: NDArray, table: NDArray, labels: NDArray, classes: NDArray) -> NDArray[np.intp]:
    """As `match_topics`, for a table in which most topics still have the partner that `labels` gives."""
    products = np.zeros(len(labels), np.float32)
    for rows in row_blocks(table):
        products += np.einsum("ik,ik->k", reference[rows], table[rows].take(labels, 1))
    loose = np.flatnonzero(products < MATCH * _norms(reference) * _norms(table)[labels])
    labels = labels.copy()
    if len(loose) > 1:
        partners = match_topics(_columns(reference, loose), _columns(table, labels[loose]), classes[loose])
        labels[loose] = labels[loose[partners]]
    return labels


def row_blocks(table: NDArray) -> Iterator[slice]:
    """Parts whose copies stay in the cache. A copy of a whole table would cost more than the work on it."""
    rows = max(1, CELLS_PER_BLOCK * len(table) // max(table.size, 1))
    return (slice(start, start + rows) for start in range(0, len(table), rows))


def relabel(values: NDArray, dims: tuple[str, ...], labels: NDArray) -> NDArray:
    """Reorder the topic axes among the last axes of `values`, which `dims` names."""
    if np.array_equal(labels, np.arange(len(labels))):
        return values
    for axis, dim in enumerate(dims, -len(dims)):
        if dim.endswith("topic"):
            values = values.take(labels, axis)
    return values


def relabel_counts(counts: csr_array, labels: NDArray, kind: DTypeLike) -> csr_array:
    """`relabel` for sparse items × topics, as a copy of this type."""
    new_label = np.argsort(labels).astype(np.int32)
    return csr_array((counts.data.astype(kind), new_label[counts.indices], counts.indptr), counts.shape)


def _columns(table: NDArray, columns: NDArray) -> NDArray:
    """`take` alone would first copy the whole of a table that is padded."""
    return np.concatenate([table[rows].take(columns, 1) for rows in row_blocks(table)])


def _norms(table: NDArray) -> NDArray:
    return np.maximum(np.sqrt(np.einsum("ik,ik->k", table, table)), np.finfo(np.float32).tiny ** 0.5)
