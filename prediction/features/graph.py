"""Paths in the citation graph, from the query's references and from those that cite it."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.prediction.features.citers import similar
from citezoo.prediction.features.feature import feature
from citezoo.prediction.features.text import tfidf
from citezoo.prediction.library import Library, Vector, once
from citezoo.prediction.vectors import count_pairs, ratio, sum_rows
from citezoo.prediction.view import Scope, View

RESTART, STEPS = 0.3, 8
SAME_PASSAGE = 15  # tokens
MOST_PER_PASSAGE = 8
TOGETHER, NEAR = "cited along with the known references", "close in the citation graph"


@feature("graph", "often cited", needs="links", prior=0.5)
def citations(view: View) -> Vector:
    return view.scope.citations


@feature("graph", needs="links")
def reference_count(view: View) -> Vector:
    return view.scope.reference_counts


@feature("graph", needs="links")
def query_references(view: View) -> float:
    return view.cites.sum()


@feature("graph", needs="links")
def query_citations(view: View) -> float:
    return view.cited_by.sum()


@feature("graph", needs="links")
def query_is_known(view: View) -> bool:
    return view.query.row is not None


@feature("graph", "cites this document", needs="links")
def cites_query(view: View) -> Vector:
    return view.cited_by


@feature("graph", "shares references", needs="links")
def shared_references(view: View) -> Vector:
    """Bibliographic coupling."""
    return view.scope.over_references(view.cites)


@feature("graph", "shares references", needs="links")
def shared_rare_references(view: View) -> NDArray:
    scope = view.scope
    shared = scope.over_references(view.cites / np.sqrt(scope.citations + 1))
    return shared / np.sqrt(scope.reference_counts + 1)


@feature("graph", TOGETHER, needs="links", prior=1)
def co_citation(view: View) -> Vector:
    """How often a document is cited together with one of the query's references."""
    return view.scope.over_citers(shared_references(view))


@feature("graph", TOGETHER, needs="links", prior=1)
def cited_by_peers(view: View) -> Vector:
    """Votes of the documents whose references are most like the query's."""
    return view.scope.over_citers(shared_rare_references(view) ** 2)


@feature("graph", TOGETHER, needs="links")
def cited_by_similar_peers(view: View) -> Vector:
    return view.scope.over_citers(shared_rare_references(view) * tfidf(view) ** 2)


@feature("graph", "cited by the known references", needs="links", prior=1)
def cited_by_references(view: View) -> Vector:
    return view.scope.over_citers(view.cites)


@feature("graph", "cited along with this document", needs="links", prior=1)
def cited_with_query(view: View) -> Vector:
    return view.scope.over_citers(view.cited_by)


@feature("graph", "cited along with this document", needs="links")
def share_cited_with_query(view: View) -> Vector:
    scope = view.scope
    together = scope.over_citers(view.cited_by / np.sqrt(scope.reference_counts + 1))
    return together / np.sqrt((scope.citations + 1) * (query_citations(view) + 1))


@feature("graph", NEAR, needs="links")
def cites_citers(view: View) -> Vector:
    return view.scope.over_references(view.cited_by)


def walk(scope: Scope, start: Vector, steps: int = STEPS) -> Vector:
    """Where a walker stands who follows links either way, and now and then returns to `start`."""
    onward = (1 - RESTART) / np.maximum(scope.citations + scope.reference_counts, 1)
    step = RESTART * ratio(start, start.sum())
    visits = np.zeros_like(step)
    for _ in range(steps if step.any() else 0):
        step = scope.over_neighbours(step * onward)
        visits += step
    return visits


@feature("graph", NEAR, needs="links", prior=2)
def pagerank(view: View) -> Vector:
    """Personalised PageRank from the query's references and citers, leaving out the restarts themselves."""
    return walk(view.scope, view.cites + view.cited_by)


@feature("graph", "linked to similar documents", needs="links")
def pagerank_from_similar(view: View) -> Vector:
    return walk(view.scope, similar(view, 15), steps=3)


@once
def passages(library: Library) -> csr_array:
    """Documents × links, with a 1 where the document is mentioned in the same passage as the link."""
    (citing, cited), (link, position) = library.link_ends, library.mentions
    order = np.lexsort((cited[link], position, citing[link]))
    link, position = link[order], position[order]
    pairs = []
    for gap in range(1, MOST_PER_PASSAGE):
        first, second = link[:-gap], link[gap:]
        near = (citing[first] == citing[second]) & (position[gap:] - position[:-gap] <= SAME_PASSAGE)
        pairs += [(cited[first[near]], second[near]), (cited[second[near]], first[near])]
    documents, links = np.concatenate(pairs, axis=1)
    return count_pairs(documents, links, (len(library), len(citing))).sign()


def mentioned_beside(scope: Scope, rows: NDArray, weights: NDArray | float = 1) -> Vector:
    """How often each document is mentioned in one passage with these, as a share of their citations."""
    shares = weights * scope.live[rows] / (scope.citations[rows] + 2)
    return scope.over_links(sum_rows(passages(scope.library), rows, shares))


@feature("contexts", TOGETHER, needs="contexts")
def mentioned_with_references(view: View) -> Vector:
    return mentioned_beside(view.scope, view.query.cites)
