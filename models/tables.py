"""Draw a model's tables from the priors that the user declared."""

from collections.abc import Sequence
from types import TracebackType
from typing import Any, Self

from citezoo.corpus import Corpus
from citezoo.models.priors import Layout, Priors, as_prior, checked_priors
from citezoo.models.priors.base import annotate
from citezoo.models.priors.declared import blaming


class Tables:
    """Inside `with Tables(corpus, topics, priors) as table`, `table(name, rows, columns)` draws a table.

    Each row of a table is a distribution over its columns. An axis is "document", "topic", "word",
    "cited", None for a single row, or one of `axes`. Those give either a size or the names of the
    items, which seeds need. On leaving the block, a prior that no table used is an error.
    """

    def __init__(
        self, corpus: Corpus, topics: int, priors: Priors | None = None, **axes: int | Sequence[str]
    ) -> None:
        self.corpus, self.priors = corpus, checked_priors(priors)
        self.axes: dict[str | None, int | Sequence[str]] = {None: 1, "topic": topics}
        self.axes.update({"document": corpus.ids, "cited": corpus.ids, "word": corpus.vocabulary}, **axes)
        self.drawn: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, _: TracebackType | None) -> None:
        unused = [name for name in self.priors if name not in self.drawn]
        if unused and not error:
            raise ValueError(f"The model has no table {unused[0]!r}. Its tables are {', '.join(self.drawn)}.")

    def __call__(self, name: str, rows: str | None, columns: str) -> Any:
        self.drawn.append(name)
        table = self.layout(name, rows, columns)
        declared = self.priors.get(name, table.default)
        with blaming(name), annotate(name, event_dims=[columns], prior=declared, layout=table):
            return as_prior(declared).draw(table)

    def layout(self, name: str, rows: str | None, columns: str) -> Layout:
        """What a prior is told of a table."""
        for axis in {rows, columns} - self.axes.keys():
            raise ValueError(f"There is no axis {axis!r}. Give its size, as in Tables(…, {axis}=10).")
        items = self.axes[columns if rows == "topic" else rows]
        shape = _size(self.axes[rows]), _size(self.axes[columns])
        return Layout(name, rows, columns, shape, self.corpus, items if isinstance(items, Sequence) else None)


def _size(axis: int | Sequence[str]) -> int:
    return len(axis) if isinstance(axis, Sequence) else axis
