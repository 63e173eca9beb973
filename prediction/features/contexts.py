"""The words with which other documents cite a document, against the query's words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from citezoo.prediction.features.feature import feature
from citezoo.prediction.features.text import K1, B
from citezoo.prediction.library import Library, Vector, once
from citezoo.prediction.vectors import Postings, pair_up, ratio, terms_of
from citezoo.prediction.view import Scope, View

ALIKE = "cited elsewhere with these words"
# A term that few contexts hold says little, however well they agree.
DOUBT = 3.0


class Kind(NamedTuple):
    paired: bool
    """Whether the terms are phrases of two words."""
    radius: int | None = None
    """None is the corpus's own."""


WORDS, PHRASES, CLOSE_WORDS = Kind(False), Kind(True), Kind(False, 2)


@dataclass(frozen=True)
class ContextIndex:
    """Contexts may overlap here, so that a link's words do not depend on any other link."""

    postings: Postings
    """Terms × links, which are sorted by the document that they cite."""
    order: NDArray[np.intp]
    """The row in `corpus.links` of each of those links."""
    cited: NDArray[np.intp]
    sizes: NDArray[np.float32]
    """The number of terms of each of `corpus.links`."""


@once
def context_index(library: Library, kind: Kind) -> ContextIndex:
    corpus, (citing, cited) = library.corpus, library.link_ends
    link, position = corpus.mentions.T
    radius = corpus.radius if kind.radius is None else kind.radius
    starts = np.maximum(position - min(radius, len(corpus.words)), 0)
    stops = np.minimum(position + min(radius, len(corpus.words)), corpus.lengths[citing[link]])
    widths = np.maximum(stops - starts - kind.paired, 0)
    firsts = corpus.offsets[citing[link]] + starts
    places = np.arange(widths.sum()) + np.repeat(firsts - (widths.cumsum() - widths), widths)
    terms = pair_up(corpus.words[places], corpus.words[places + 1]) if kind.paired else corpus.words[places]
    order = np.argsort(cited, kind="stable")
    postings = Postings.of(terms, np.argsort(order)[np.repeat(link, widths)], len(order))
    return ContextIndex(
        postings, order, cited[order], np.bincount(link, widths, len(order)).astype(np.float32)
    )


@once
def pooled_sizes(scope: Scope, kind: Kind) -> Vector:
    """How many terms the live contexts of each document have."""
    return scope.over_links(context_index(scope.library, kind).sizes)


class Match(NamedTuple):
    bm25: Vector
    """Against each document's pooled contexts."""
    coverage: Vector
    """The share of those contexts that the query holds, rare terms counting for more."""
    best_cue: Vector
    """The largest P(document | term) among the query's terms."""
    cues: Vector
    """The sum of their squares."""
    closest: Vector
    """The best match with the contexts of a single citer."""


@once
def match(view: View, kind: Kind) -> Match:
    scope, index = view.scope, context_index(view.library, kind)
    sizes, counts = pooled_sizes(scope, kind), index.postings.counts
    rows, repeats = index.postings.find(terms_of(view.text.words, kind.paired))
    described = np.count_nonzero(sizes)
    damping = K1 * (1 - B + B * ratio(sizes * np.float32(described), sizes.sum()))
    postings = counts.indptr, counts.indices, counts.data
    links = index.cited, scope.live_links[index.order]
    (bm25, covered, best_cue, cues), sorted_links = _match(postings, links, rows, repeats, damping, described)
    by_link = np.empty_like(sorted_links)
    by_link[index.order] = sorted_links
    return Match(bm25, covered / (sizes + 10), best_cue, cues, scope.best_link(by_link / (index.sizes + 10)))


@njit(cache=True, nogil=True, error_model="numpy")
def _match(
    postings: tuple, links: tuple, rows: NDArray, repeats: NDArray, damping: NDArray, described: int
) -> tuple[NDArray, NDArray]:
    """For each term, pool the live links' counts by cited document, and then score those documents."""
    (starts, holders, counts), (cited, live) = postings, links
    scores, by_link = np.zeros((4, len(damping)), np.float32), np.zeros(len(cited), np.float32)
    documents, pooled = np.empty(len(damping), np.intp), np.empty(len(damping), np.float32)
    for number, row in enumerate(rows):
        found, total = 0, 0.0
        for at in range(starts[row], starts[row + 1]):
            if live[holders[at]]:
                if not found or documents[found - 1] != cited[holders[at]]:
                    documents[found], pooled[found] = cited[holders[at]], 0
                    found += 1
                pooled[found - 1] += counts[at]
                total += counts[at]
        idf = np.log1p((described - found + 0.5) / (found + 0.5))
        weight = idf * repeats[number] / (repeats[number] + 1)
        for at in range(starts[row], starts[row + 1]):
            by_link[holders[at]] += weight * counts[at]
        for at in range(found):
            document, count = documents[at], pooled[at]
            cue = count / (total + DOUBT)
            scores[0, document] += repeats[number] * idf * count * (K1 + 1) / (count + damping[document])
            scores[1, document] += weight * count
            scores[2, document] = max(scores[2, document], cue)
            scores[3, document] += cue * cue
    return scores, by_link


@feature("contexts", needs="contexts")
def context_size(view: View) -> Vector:
    return pooled_sizes(view.scope, WORDS)


@feature("contexts", ALIKE, needs="contexts", prior=1)
def context_bm25(view: View) -> Vector:
    return match(view, WORDS).bm25


@feature("contexts", ALIKE, needs="contexts")
def context_coverage(view: View) -> Vector:
    return match(view, WORDS).coverage


@feature("contexts", ALIKE, needs="contexts")
def closest_context(view: View) -> Vector:
    return match(view, WORDS).closest


@feature("contexts", ALIKE, needs="contexts")
def word_cues(view: View) -> Vector:
    return match(view, WORDS).cues


@feature("contexts", ALIKE, needs="contexts")
def close_word_coverage(view: View) -> Vector:
    return match(view, CLOSE_WORDS).coverage


@feature("contexts", ALIKE, needs="contexts")
def best_close_word(view: View) -> Vector:
    return match(view, CLOSE_WORDS).best_cue


@feature("contexts", ALIKE, needs="contexts", prior=1)
def phrase_bm25(view: View) -> Vector:
    return match(view, PHRASES).bm25


@feature("contexts", ALIKE, needs="contexts")
def phrase_coverage(view: View) -> Vector:
    return match(view, PHRASES).coverage


@feature("contexts", ALIKE, needs="contexts")
def closest_phrasing(view: View) -> Vector:
    return match(view, PHRASES).closest


@feature("contexts", ALIKE, needs="contexts")
def best_phrase(view: View) -> Vector:
    return match(view, PHRASES).best_cue


@feature("contexts", ALIKE, needs="contexts")
def phrase_cues(view: View) -> Vector:
    return match(view, PHRASES).cues
