"""The words that a query shares with a document."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.prediction.features.feature import feature
from citezoo.prediction.library import Library, Vector, once
from citezoo.prediction.vectors import count_pairs, ratio, strongest, sum_rows, unit, unit_rows
from citezoo.prediction.view import Text, View

K1, B = 1.2, 0.75  # BM25's usual constants
OPENING = 80  # About as many kept tokens as a title and an abstract have.
FEEDBACK_WORDS = 100


@dataclass(frozen=True)
class TfIdf:
    """Words weigh (1 + log count) × idf, and each document is scaled to length 1."""

    counts: csr_array

    @cached_property
    def spread(self) -> NDArray:
        """How many documents have each word."""
        return np.bincount(self.counts.indices, minlength=self.counts.shape[1])

    @cached_property
    def idf(self) -> NDArray[np.float32]:
        return np.log((self.counts.shape[0] + 1) / (self.spread + 0.5)).astype(np.float32)

    @cached_property
    def documents(self) -> csr_array:
        weights = self.counts.astype(np.float32)
        weights.data = self._weigh(weights.indices, weights.data)
        return unit_rows(weights)

    @cached_property
    def by_word(self) -> csr_array:
        return self.documents.T.tocsr()

    def vector(self, words: NDArray, counts: NDArray) -> NDArray[np.float32]:
        return unit(self._weigh(words, counts))

    def cosines(self, words: NDArray, counts: NDArray) -> Vector:
        return sum_rows(self.by_word, words, self.vector(words, counts))

    def _weigh(self, words: NDArray, counts: NDArray) -> NDArray[np.float32]:
        return (1 + np.log(counts, dtype=np.float32)) * self.idf[words]


@once
def full_texts(library: Library) -> TfIdf:
    return TfIdf(library.corpus.word_counts)


@once
def openings(library: Library) -> TfIdf:
    corpus = library.corpus
    documents, places = np.nonzero(np.arange(OPENING) < corpus.lengths[:, None])
    words = corpus.words[corpus.offsets[documents] + places]
    return TfIdf(count_pairs(documents, words, (len(corpus), len(corpus.vocabulary))))


@once
def bm25_weights(library: Library) -> csr_array:
    """Words × documents."""
    lengths, spread = library.corpus.lengths, full_texts(library).spread
    weights = library.corpus.word_counts.astype(np.float32).T.tocsr()
    damping = (K1 * (1 - B + B * ratio(lengths, lengths.mean()))).astype(np.float32)
    idf = np.log1p((len(library) - spread + 0.5) / (spread + 0.5)).astype(np.float32)
    weights.data *= (K1 + 1) * np.repeat(idf, spread) / (weights.data + damping[weights.indices])
    return weights


@once
def cosines(text: Text) -> Vector:
    return full_texts(text.library).cosines(*text.counts)


@once
def opening_cosines(text: Text) -> Vector:
    return openings(text.library).cosines(*np.unique(text.words[:OPENING], return_counts=True))


@once
def bm25_scores(text: Text) -> Vector:
    return sum_rows(bm25_weights(text.library), *text.counts)


@feature("text", "similar words", prior=5)
def tfidf(view: View) -> Vector:
    return cosines(view.text) * view.scope.live


@feature("text", "similar words", prior=1)
def bm25(view: View) -> Vector:
    return bm25_scores(view.text)


@feature("text", "similar words")
def opening_tfidf(view: View) -> Vector:
    return opening_cosines(view.text)


@feature("text")
def length(view: View) -> NDArray:
    return view.library.corpus.lengths


@feature("text")
def query_length(view: View) -> int:
    return len(view.text.words)


@feature("text", "resembles the known references", needs="links", prior=1)
def neighbour_tfidf(view: View) -> Vector:
    """The cosine with the main words of the query's references and citers."""
    index = full_texts(view.library)
    pooled = sum_rows(index.documents, np.flatnonzero(view.cites + view.cited_by))
    words = np.flatnonzero(pooled)
    words = words[strongest(pooled[words], FEEDBACK_WORDS) > 0]
    return sum_rows(index.by_word, words, unit(pooled[words]))
