"""Who wrote a document, and whom the query's authors have cited and worked with."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus.names import fold, split_name
from citezoo.prediction.features.citers import similar
from citezoo.prediction.features.feature import feature
from citezoo.prediction.features.text import tfidf
from citezoo.prediction.library import Library, Vector, once
from citezoo.prediction.vectors import count_pairs, ratio, sum_rows
from citezoo.prediction.view import View

OWN, HABIT = "shares an author", "the authors have cited it"
FOLLOWED = "the authors cite its authors"


def person(name: str) -> tuple[str, str]:
    """The folded surname and first given name, or else the initial."""
    surname, initial = split_name(name)
    words = (fold(word) for word in re.split(r"[\s,.]+", name) if len(word) > 3 or not word.isupper())
    return surname, next((word for word in words if word != surname and word[:1] == initial), initial)


class People:
    """The authors of a corpus."""

    def __init__(self, bylines: Sequence[Sequence[str]]) -> None:
        self.numbers: dict[tuple[str, str], int] = {}
        pairs = [
            (row, self.numbers.setdefault(each, len(self.numbers)))
            for row, names in enumerate(bylines)
            for each in dict.fromkeys(map(person, names))
        ]
        rows, authors = np.array(pairs, np.intp).reshape(-1, 2).T
        self.of_document = count_pairs(rows, authors, (len(bylines), len(self.numbers)))
        self.works = self.of_document.T.tocsr()
        self.team_sizes = np.diff(self.of_document.indptr).astype(np.float32)
        self._namesakes = defaultdict(list)
        for surname, given in self.numbers:
            self._namesakes[surname, given[:1]].append(given)

    def find(self, names: Sequence[str]) -> NDArray[np.intp]:
        """The numbers of the known authors among these. An initial will do if it fits only one."""
        found = []
        for surname, given in map(person, names):
            namesakes = self._namesakes.get((surname, given[:1]), [])
            fitting = [each for each in namesakes if each.startswith(given) or given.startswith(each)]
            if given in fitting or len(fitting) == 1:
                found.append(self.numbers[surname, given if given in fitting else fitting[0]])
        return np.unique(np.array(found, np.intp))

    def by_same_authors(self, weights: NDArray) -> Vector:
        """For each document, the sum of `weights` over all works of each of its authors."""
        return self.of_document @ (self.works @ weights)


@once
def people(library: Library) -> People:
    return People(library.corpus.authors)


def works_of(view: View, names: Sequence[str]) -> Vector:
    """How many of these authors each live document has."""
    index = people(view.library)
    return sum_rows(index.works, index.find(names)) * view.scope.live


@feature("authors", OWN, needs="authors", prior=1.5)
def shared_authors(view: View) -> Vector:
    return works_of(view, view.query.authors)


@feature("authors", OWN, needs="authors")
def by_first_author(view: View) -> Vector:
    return works_of(view, view.query.authors[:1])


@feature("authors", needs="authors")
def query_authors(view: View) -> int:
    return len(view.query.authors)


@feature("authors", needs="authors")
def works_of_query_authors(view: View) -> float:
    return shared_authors(view).sum()


@feature("authors", HABIT, needs="authors links", prior=1)
def cited_by_authors(view: View) -> Vector:
    return view.scope.over_citers(shared_authors(view))


@feature("authors", HABIT, needs="authors links")
def cited_by_first_author(view: View) -> Vector:
    return view.scope.over_citers(by_first_author(view))


@feature("authors", HABIT, needs="authors links")
def cited_in_similar_own_work(view: View) -> Vector:
    return view.scope.over_citers(shared_authors(view) * tfidf(view) ** 2)


@feature("authors", FOLLOWED, needs="authors links")
def authors_cited_by_authors(view: View) -> Vector:
    return people(view.library).by_same_authors(cited_by_authors(view))


@feature("authors", "by a co-author", needs="authors")
def by_coauthors(view: View) -> Vector:
    return people(view.library).by_same_authors(shared_authors(view))


@feature("authors", "co-authors have cited it", needs="authors links")
def cited_by_coauthors(view: View) -> Vector:
    return view.scope.over_citers(np.sqrt(by_coauthors(view)))


@feature("authors", "by an author of the known references", needs="authors links")
def by_cited_authors(view: View) -> Vector:
    return people(view.library).by_same_authors(view.cites)


@feature("authors", "its authors write on this subject", needs="authors")
def by_authors_of_similar(view: View) -> Vector:
    return people(view.library).by_same_authors(similar(view, 50))


@feature("authors", "its authors are often cited", needs="authors links")
def author_citations(view: View) -> Vector:
    """The mean over a document's authors of the citations to each of their works."""
    index, scope = people(view.library), view.scope
    per_work = ratio(index.works @ scope.citations, index.works @ scope.live)
    return ratio(index.of_document @ per_work, index.team_sizes)
