"""Draw a model's tables from the priors that the user declared."""

from types import TracebackType
from typing import Any, Self

import numpy as np
import numpyro
import numpyro.distributions as dist

from citezoo.corpus import Corpus
from citezoo.models.priors import DEFAULT_PRIORS, OTHER_TABLES, Priors


class Tables:
    """Inside `with Tables(corpus, topics, priors) as table`, `table(name, rows, columns)` draws a table.

    Each row of a table is a distribution over its columns. An axis is "document", "topic", "word",
    "cited", a name given a size through `axes`, or None for a single row. On leaving the block, a
    prior that no table used is an error.
    """

    def __init__(self, corpus: Corpus, topics: int, priors: Priors | None = None, **axes: int) -> None:
        self.corpus, self.priors = corpus, priors or {}
        self.sizes = {"document": len(corpus), "cited": len(corpus), "word": len(corpus.vocabulary)}
        self.sizes |= {"topic": topics, **axes}
        self.drawn: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, _: TracebackType | None) -> None:
        unused = [name for name in self.priors if name not in self.drawn]
        if unused and not error:
            raise ValueError(f"The model has no table {unused[0]!r}. Its tables are {', '.join(self.drawn)}.")

    def __call__(self, name: str, rows: str | None, columns: str) -> Any:
        self.drawn.append(name)
        shape = (self.sizes[rows] if rows else 1, self.sizes[columns])
        declared = self.priors.get(name, DEFAULT_PRIORS.get(name, OTHER_TABLES))
        concentration = np.asarray(declared, float)
        concentration = np.broadcast_to(concentration, (*concentration.shape[:-1], shape[1]))
        with numpyro.plate(rows or f"{name}_row", shape[0]):
            prior = dist.Dirichlet(concentration, validate_args=False)
            return numpyro.sample(name, prior, infer={"event_dims": [columns], "prior": declared})
