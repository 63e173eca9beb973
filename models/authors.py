"""Who wrote what, as rows of a table over the authors."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Corpus


@dataclass(frozen=True, eq=False)
class Authorship:
    """Authors are told apart by their names as written. An unsigned document has an author of its own."""

    names: tuple[str, ...]
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    """Document d was written by `rows[starts[d]:starts[d + 1]]`, in the order of its byline."""

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        if not any(corpus.authors):
            raise ValueError(
                "This model explains documents by their authors, but the corpus names none. "
                "Give the documents `authors`, or choose a model that needs none, such as 'lda' or 'rtm'."
            )
        bylines = [
            dict.fromkeys(authors or [f"(author of {id})"])
            for id, authors in zip(corpus.ids, corpus.authors, strict=True)
        ]
        row_of: dict[str, int] = {}
        rows = [row_of.setdefault(name, len(row_of)) for byline in bylines for name in byline]
        return cls(tuple(row_of), np.cumsum([0, *map(len, bylines)]), np.array(rows, np.int32))

    def known(self, names: Iterable[str]) -> list[int]:
        """The rows of those of `names` who wrote a document of the corpus."""
        return [self._row_of[name] for name in names if name in self._row_of]

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    @cached_property
    def first(self) -> NDArray[np.int32]:
        """Each document's first author."""
        return self.rows[self.starts[:-1]]
