"""From a fit and some queries to recommendations."""

import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from citezoo.corpus import Query
from citezoo.corpus.checks import whole_number
from citezoo.corpus.files import StrPath
from citezoo.inference import Posterior
from citezoo.prediction.answers import Answer, answer, notes
from citezoo.prediction.asking import One, Queries, encode_all
from citezoo.prediction.library import Library
from citezoo.prediction.ranker import Ranker
from citezoo.prediction.registry import make_ranker

if TYPE_CHECKING:
    from citezoo.prediction.table import Recommendations


class NoRecommendationWarning(UserWarning):
    """A query got no recommendations, or some of its references were not understood."""


class Recommender:
    """The rankers of one posterior. What they learn is kept in `folder`, if there is one."""

    def __init__(self, posterior: Posterior, folder: StrPath | None = None) -> None:
        self.library = Library(posterior, folder)
        self._rankers: dict[str, Ranker] = {}

    def ranker(self, ranker: str | Ranker = "default", **options: Any) -> Ranker:
        if isinstance(ranker, Ranker):
            if ranker.library.corpus.fingerprint != self.library.corpus.fingerprint:
                raise ValueError("The ranker was made for another corpus.")
            return ranker
        if options:
            return make_ranker(ranker, self.library, **options)
        if ranker not in self._rankers:
            self._rankers[ranker] = make_ranker(ranker, self.library)
        return self._rankers[ranker]

    def recommend(
        self, queries: Queries | None, top: int, ranker: str | Ranker, **fields: Any
    ) -> "Recommendations":
        """See `Fit.recommend`."""
        from citezoo.prediction.table import tabulate

        chosen, top = self.ranker(ranker), whole_number("top", top, 1)
        asked = encode_all(self.library.corpus, queries, fields)
        answers = [answer(chosen, query, top) for query in asked]
        problems = [line for number, found in enumerate(answers, 1) for line in complaints(found, number)]
        for line in problems:
            warnings.warn(line, NoRecommendationWarning, stacklevel=3)
        table = tabulate(answers, self.library.corpus, len(asked) != 1 or not isinstance(queries, One | None))
        table.attrs["notes"] = [*problems, *all_notes(chosen, asked)]
        return table


def complaints(found: Answer, number: int) -> Iterator[str]:
    """What went wrong with one query of a batch."""
    query = found.query
    if query.unknown_cites:
        ignored = "; ".join(query.unknown_cites)
        yield f"Query {query.id or number}: these references match no single document: {ignored}"
    if found.message:
        yield f"Query {query.id or number}: {found.message}"


def all_notes(ranker: Ranker, queries: Sequence[Query]) -> list[str]:
    return list(dict.fromkeys(note for query in queries for note in notes(ranker, query)))
