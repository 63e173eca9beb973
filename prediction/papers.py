"""The features of Logit-Expanded (Tanner and Charniak 2015) and of WSIC, as they state them.

Each gives a value for every document. "topics" of Logit-Expanded is apart, since it has one for each topic.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from citezoo.prediction.features import authors, citers, metadata, text, titles, topics
from citezoo.prediction.features.authors import people
from citezoo.prediction.library import Library, Vector, once
from citezoo.prediction.vectors import ratio, sum_rows, unit
from citezoo.prediction.view import Text, View

Columns = dict[str, Callable[[View], NDArray]]


@once
def consensus_mixtures(library: Library) -> NDArray[np.float32]:
    """Documents × topics."""
    posterior = library.posterior
    by_chain = topics.mixtures(library).reshape(len(library), posterior.chains, -1).transpose(1, 0, 2)
    return posterior.consensus_mixtures(by_chain)


@once
def consensus_mixture(words: Text) -> NDArray[np.float32]:
    return words.library.posterior.consensus_mixtures(topics.mixture(words))


def topic_differences(view: View, rows: NDArray | slice) -> NDArray[np.float32]:
    """|θ_query - θ_document|, as documents × topics."""
    return np.abs(consensus_mixtures(view.library)[rows] - consensus_mixture(view.text))


def years_between(view: View) -> Vector:
    return np.nan_to_num(metadata.ages(view))


@once
def cited_before(view: View, any_year: bool) -> Vector:
    """How often the query's authors cite each document in their other works."""
    counted = any_year | ~(metadata.ages(view) < 0)
    return view.scope.over_citers(authors.shared_authors(view) * counted)


def prior_probability(view: View) -> Vector:
    citations = view.scope.citations
    return (citations + topics.PSEUDO_CITATIONS) / max(citations.max(), 1)


def logit_columns(any_year: bool) -> Columns:
    def cited_an_author(view: View) -> NDArray:
        return people(view.library).by_same_authors(cited_before(view, any_year)) > 0

    return {
        "lda-bayes": topics.lda_bayes,
        "previously-cited-source": lambda view: cited_before(view, any_year) > 0,
        "previously-cited-author": cited_an_author,
        "prior-probability": prior_probability,
        "shared-authors": authors.shared_authors,
        "years-between": years_between,
        "title-similarity": titles.title_similarity,
    }


def best_author(library: Library, values: NDArray) -> Vector:
    """For each document, the largest of `values` among its authors."""
    bylines, best = people(library).of_document.tocoo(), np.zeros(len(library), np.float32)
    np.maximum.at(best, bylines.row, values[bylines.col].astype(np.float32))
    return best


def h_indices(view: View) -> NDArray:
    works = people(view.library).works.tocoo()
    cited = view.scope.citations[works.col]
    most_cited_first = np.argsort(works.row * (float(cited.max(initial=0)) + 1) - cited)
    ranks = np.arange(len(cited)) - people(view.library).works.indptr[works.row] + 1
    return np.bincount(works.row, cited[most_cited_first] >= ranks, works.shape[0])


def topic_cosine(view: View) -> Vector:
    table = consensus_mixtures(view.library)
    return table @ unit(consensus_mixture(view.text)) / np.sqrt(np.einsum("dk,dk->d", table, table))


@once
def author_lists(library: Library) -> text.TfIdf:
    return text.TfIdf(people(library).of_document)


@once
def author_cosine(view: View) -> Vector:
    found = people(view.library).find(view.query.authors)
    return author_lists(view.library).cosines(found, np.ones(len(found)))


def among_citing_authors(view: View, pool: Callable[[Vector], Vector]) -> Vector:
    """The TF-IDF score of the query's authors against a pool of citing authors, scaled as Lucene does."""
    index, found = people(view.library), people(view.library).find(view.query.authors)
    matches = sum_rows(index.works, found, author_lists(view.library).idf[found])
    matched, size = (pool(view.scope.over_citers(values)) for values in (matches, index.team_sizes))
    return np.sqrt(ratio(matched, size))


WSIC_COLUMNS: Columns = {
    "citation-count": lambda view: np.log1p(view.scope.citations),
    "venue-citation-count": lambda view: np.log1p(metadata.over_venue(view.library, view.scope.citations)),
    "author-citation-count": lambda view: np.log1p(
        best_author(view.library, people(view.library).works @ view.scope.citations)
    ),
    "author-h-index": lambda view: np.log1p(best_author(view.library, h_indices(view))),
    "age": years_between,
    "terms-citing": citers.citer_tfidf,
    "topics": topic_cosine,
    "authors": author_cosine,
    "authors-cited-article": lambda view: among_citing_authors(view, lambda pooled: pooled),
    "authors-cited-author": lambda view: among_citing_authors(view, people(view.library).by_same_authors),
}
