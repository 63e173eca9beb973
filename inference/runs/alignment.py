"""Match topics whose labels have switched, within a chain or between chains."""

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_array

# Two topics are the same one when the cosine of their word distributions reaches this.
MATCH = 0.8
# A topic with less than this part of an even share of the tokens holds only noise.
NEARLY_EMPTY = 0.1


def cosines(left: NDArray, right: NDArray) -> NDArray:
    """The cosine of each topic of `left` with the same topic of `right`. Both are items × topics."""
    return np.einsum("ik,ik->k", left, right) / (_norms(left) * _norms(right))


def match_topics(reference: NDArray, table: NDArray, classes: NDArray) -> NDArray[np.intp]:
    """For each topic of `reference`, its partner in `table`. Only equal `classes` may pair."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and not needed before the first draw

    similarity = (reference.T @ table) / np.outer(_norms(reference), _norms(table))
    return linear_sum_assignment(np.where(classes[:, None] == classes, similarity, -np.inf), maximize=True)[1]


def follow_labels(reference: NDArray, table: NDArray, classes: NDArray) -> NDArray[np.intp]:
    """As `match_topics`, for a table in which most topics have kept their label."""
    labels = np.arange(len(classes))
    loose = np.flatnonzero(cosines(reference, table) < MATCH)
    if len(loose) > 1:
        labels[loose] = loose[match_topics(reference.take(loose, 1), table.take(loose, 1), classes[loose])]
    return labels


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


def _norms(table: NDArray) -> NDArray:
    return np.maximum(np.sqrt(np.einsum("ik,ik->k", table, table)), np.finfo(np.float32).tiny ** 0.5)
