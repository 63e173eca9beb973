"""A first guess at which documents belong together, from which the chains of the link models start.

From a random start, links pull their ends into whatever topics those happen to have, and the text
never undoes it. The guess is random too, so chains still start apart.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, diags_array, eye_array

from citezoo.inference.structure import Structure

ROUNDS = 15
# In a unit vector. It leaves a long document its hundred or so most telling words, which saves time.
LEAST_WEIGHT = 0.04
TINY = np.float32(1e-12)


class Clusters:
    """Spherical k-means over the documents' TF-IDF vectors, each averaged with those of its neighbours."""

    def __init__(self, structure: Structure, mixtures: str, pairs: NDArray) -> None:
        """The text is that of the largest group of tokens that read the table `mixtures`."""
        documents = structure.tables[mixtures].items
        groups = [group for group in structure.groups if group.mixture.table == mixtures and group.emissions]
        text = csr_array((documents, 1), dtype=np.float32)
        if groups:
            rows, words = (lookup.item for lookup in max(groups, key=len).lookups[:2])
            # By columns, the tokens arrive in order and need no sorting.
            shape = documents, words.max() + 1
            text = csc_array((np.ones(len(rows), np.float32), (rows, words)), shape).tocsr()
        rarity = np.log1p(documents / np.maximum(np.bincount(text.indices), 1)).astype(np.float32)
        text.data = np.log1p(text.data) * rarity[text.indices]
        self.text = _scaled(text, np.sqrt(text.power(2).sum(axis=1)))
        self.text.data[self.text.data < LEAST_WEIGHT] = 0
        self.text.eliminate_zeros()

        links = csr_array((np.ones(len(pairs), np.float32), tuple(pairs.T)), (documents, documents))
        near = links + links.T + eye_array(documents, dtype=np.float32)
        self.near = _scaled(near, near.sum(axis=1))

    def split(self, rng: np.random.Generator, count: int, rows: NDArray | slice = slice(None)) -> NDArray:
        """A label below `count` for each of these documents."""
        near = self.near[rows]
        labels = rng.integers(count, size=near.shape[0])
        for _ in range(ROUNDS):
            members = csr_array(
                (np.ones(len(labels), np.float32), labels, np.arange(len(labels) + 1)), (len(labels), count)
            )
            centres = ((members.T @ near) @ self.text).toarray()
            centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), TINY)
            labels = np.argmax(near @ (self.text @ centres.T), axis=1)
        return labels


def _scaled(rows: csr_array, sizes: NDArray) -> csr_array:
    return csr_array(diags_array(1 / np.maximum(sizes, TINY)) @ rows)
