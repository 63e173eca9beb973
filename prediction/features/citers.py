"""Shared words with the documents around a document in the graph."""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.prediction.features.feature import feature
from citezoo.prediction.features.text import cosines, full_texts, tfidf
from citezoo.prediction.library import Library, Vector, once
from citezoo.prediction.vectors import ratio, strongest, sum_rows
from citezoo.prediction.view import Scope, Text, View

SIMILAR = "cited by similar documents"


@once
def growth_of_pools(library: Library) -> csr_array:
    """Cited × citing: what each citer adds to the squared length of a document's pooled citers.

    Citers join in the order of time, so the sum over those before any year is exact.
    """
    (citing, cited), texts = library.link_ends, full_texts(library).documents
    growth = _grow_pools(citing, cited, texts.indptr, texts.indices, texts.data, texts.shape[1])
    return csr_array((growth, (cited, citing)), library.citers.shape)


@njit(cache=True, nogil=True)
def _grow_pools(
    citing: NDArray, cited: NDArray, starts: NDArray, words: NDArray, weights: NDArray, vocabulary: int
) -> NDArray:
    growth = np.zeros(len(citing))
    pool, pool_of = np.zeros(vocabulary), np.full(vocabulary, -1)
    for link, citer in enumerate(citing):
        for at in range(starts[citer], starts[citer + 1]):
            word, weight = words[at], weights[at]
            before = pool[word] if pool_of[word] == cited[link] else 0.0
            growth[link] += weight * (2 * before + weight)
            pool[word], pool_of[word] = before + weight, cited[link]
    return growth


@once
def stored_text(scope: Scope, row: int) -> Text:
    return Text.of(scope.library, row)


def pool_lengths(view: View) -> Vector:
    """The length of the summed TF-IDF vectors of each document's live citers."""
    scope, own = view.scope, view.scope.without
    squared = growth_of_pools(view.library) @ scope.written
    if own is not None and scope.written[own]:
        stored = stored_text(scope, own)
        overlap = cosines(view.text if np.array_equal(view.text.words, stored.words) else stored)
        cited = sum_rows(view.library.references, np.array([own]))
        squared -= cited * (overlap[own] + 2 * scope.over_citers(overlap))
    # Vectors of length 1 with no negative entry sum to at least that.
    return np.sqrt(np.maximum(squared, 1), dtype=np.float32)


@feature("citers", SIMILAR, needs="links", prior=2)
def citer_tfidf(view: View) -> Vector:
    """The cosine with the pooled text of a document's citers."""
    return view.scope.over_citers(tfidf(view)) / pool_lengths(view)


@feature("citers", SIMILAR, needs="links")
def closest_citer(view: View) -> Vector:
    return view.scope.best_link(tfidf(view)[view.library.link_ends[0]])


@once
def similar(view: View, count: int) -> Vector:
    """Weights, which sum to 1, for the documents that are most like the query."""
    weights = strongest(tfidf(view), count)
    return ratio(weights, weights.sum())


@feature("citers", SIMILAR, needs="links", prior=1)
def cited_by_nearest(view: View) -> Vector:
    return view.scope.over_citers(similar(view, 15))


@feature("citers", SIMILAR, needs="links", prior=1)
def cited_by_similar(view: View) -> Vector:
    return view.scope.over_citers(similar(view, 150))


@feature("citers", "cites similar documents", needs="links")
def cites_similar(view: View) -> Vector:
    return view.scope.over_references(similar(view, 50))


@feature("citers", "cites similar documents", needs="links")
def reference_tfidf(view: View) -> Vector:
    return ratio(view.scope.over_references(tfidf(view)), view.scope.reference_counts)
