"""The words with which other documents cite a document, against the query's words."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from citezoo.prediction.features.feature import feature
from citezoo.prediction.features.text import K1, B, full_texts
from citezoo.prediction.library import Library, Vector, once
from citezoo.prediction.vectors import Postings, pair_up, ratio, terms_of, top_rows
from citezoo.prediction.view import Scope, Text, View

ALIKE = "cited elsewhere with these words"
# A term that few contexts hold says little, however well they agree.
DOUBT, SHORT_CONTEXT = 3.0, 10
MAIN_WORDS = 200


class Kind(NamedTuple):
    paired: bool
    """Whether the terms are phrases of two words."""
    radius: int | None = None
    """None is the corpus's own."""


WORDS, PHRASES, CLOSE_WORDS = Kind(False), Kind(True), Kind(False, 2)


@once
def context_index(library: Library, kind: Kind) -> tuple[Postings, NDArray[np.float32]]:
    """Terms × links, and the number of terms of each link.

    Contexts may overlap here, so that a link's words do not depend on any other link.
    """
    corpus, citing, (link, position) = library.corpus, library.link_ends[0], library.mentions
    radius = min(corpus.radius if kind.radius is None else kind.radius, int(corpus.lengths.max()))
    starts = np.maximum(position - radius, 0)
    stops = np.minimum(position + radius, corpus.lengths[citing[link]])
    widths = np.maximum(stops - starts - kind.paired, 0)
    firsts = corpus.offsets[citing[link]] + starts
    places = np.arange(widths.sum()) + np.repeat(firsts - (widths.cumsum() - widths), widths)
    terms = pair_up(corpus.words[places], corpus.words[places + 1]) if kind.paired else corpus.words[places]
    sizes = np.bincount(link, widths, len(citing)).astype(np.float32)
    return Postings.of(terms, np.repeat(link, widths), len(citing)), sizes


@once
def pooled_sizes(scope: Scope, kind: Kind) -> Vector:
    """How many terms the live contexts of each document have."""
    return scope.over_links(context_index(scope.library, kind)[1])


@once
def main_words(text: Text) -> NDArray:
    """The tokens of the words that weigh most by TF-IDF, which bounds the cost of a long text."""
    words, counts = text.counts
    kept = np.sort(top_rows(full_texts(text.library).vector(words, counts), MAIN_WORDS))
    return np.repeat(words[kept], counts[kept])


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


def match(view: View, kind: Kind) -> Match:
    return match_in_scope(view.text, view.scope, kind)


@once
def match_in_scope(text: Text, scope: Scope, kind: Kind) -> Match:
    (index, link_sizes), sizes = context_index(scope.library, kind), pooled_sizes(scope, kind)
    rows, repeats = index.find(terms_of(text.words, paired=True) if kind.paired else main_words(text))
    described = np.float32(np.count_nonzero(sizes))
    damping = K1 * (1 - B + B * ratio(sizes * described, sizes.sum()))
    scores, by_link = np.zeros((len(sizes), 4), np.float32), np.zeros_like(link_sizes)
    postings = index.counts.indptr, index.counts.indices, index.counts.data
    links = scope.library.link_ends[1], scope.live_links
    _add_matches(postings, links, (rows, repeats), (damping, described), scores, by_link)
    bm25, covered, best_cue, cues = scores.T
    closest = scope.best_link(by_link / (link_sizes + SHORT_CONTEXT))
    return Match(bm25, covered / (sizes + SHORT_CONTEXT), best_cue, cues, closest)


@njit(cache=True, nogil=True, error_model="numpy")
def _add_matches(
    postings: tuple, links: tuple, query: tuple, pools: tuple, scores: NDArray, by_link: NDArray
) -> None:
    """For each term, pool the live links' counts by cited document, and then score those documents."""
    (starts, holders, counts), (cited, live), (rows, repeats), (damping, described) = (
        postings,
        links,
        query,
        pools,
    )
    documents, pooled = np.empty(len(scores) + 1, np.uint32), np.empty(len(scores) + 1, np.float32)
    for number in range(len(rows)):
        span = range(np.uint64(starts[rows[number]]), np.uint64(starts[rows[number] + 1]))
        found, last, count, total = 0, -1, np.float32(0), np.float32(0)
        for at in span:
            link = np.uint32(holders[at])
            if live[link]:
                # Whether the document changes is too hard to predict for a branch.
                is_new = cited[link] != last
                found, last, total = found + is_new, cited[link], total + counts[at]
                count = counts[at] + count * np.float32(not is_new)
                documents[found], pooled[found] = last, count
        idf = np.float32(np.log1p((described - found + 0.5) / (found + 0.5)))
        weight = idf * repeats[number] / (repeats[number] + np.float32(1))
        for at in span:
            by_link[np.uint32(holders[at])] += weight * counts[at]
        saturated, share = repeats[number] * idf * np.float32(K1 + 1), np.float32(1 / (total + DOUBT))
        for place in range(1, found + 1):
            document, count = documents[place], pooled[place]
            scores[document, 0] += saturated * count / (count + damping[document])
            scores[document, 1] += weight * count
            scores[document, 2] = max(scores[document, 2], count * share)
            scores[document, 3] += (count * share) ** 2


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
