"""Turn what is known of documents into the columns of a regression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Query
from citezoo.models.priors.base import Layout, several

BUILT_IN = ("year", "venue")
INTERCEPT = "intercept"
MAX_COLUMNS = 1_000

Value = float | str
Metadata = Mapping[str, Mapping[str, Value]]
"""The user's own covariates: by name, each document's value by its id."""


def checked_covariates(covariates: Any, metadata: Any) -> dict[str, Any]:
    """A prior's fields `covariates` and `metadata`, as plain data. Whatever has metadata is a covariate."""
    if not hasattr(metadata, "items") or not all(hasattr(values, "items") for _, values in metadata.items()):
        raise ValueError("`metadata` must give values by document id, such as {'region': {'p1': 'north'}}.")
    own = {
        str(name): {str(id): _plain(name, value) for id, value in values.items() if not _is_missing(value)}
        for name, values in metadata.items()
    }
    names = tuple(dict.fromkeys([*map(str, several("covariates", covariates)), *own]))
    for name in names:
        if name not in BUILT_IN and name not in own:
            raise ValueError(
                f"There is no covariate {name!r}. Choose from {', '.join(BUILT_IN)}, "
                "or give your own as `metadata`."
            )
    return {"covariates": names, "metadata": own}


@dataclass
class Design:
    """An intercept, then a column for each number, in standard deviations, and one for each category.

    A value that is missing, or a category that the corpus lacks, has no effect.
    """

    table: Layout
    covariates: Sequence[str]
    metadata: Metadata
    names: list[str] = field(init=False, default_factory=lambda: [INTERCEPT])
    scales: dict[str, tuple[int, float, float]] = field(init=False, default_factory=dict)
    """Each number's column, mean and standard deviation."""
    levels: dict[str, dict[Value, int]] = field(init=False, default_factory=dict)
    """The column of each category."""

    def __post_init__(self) -> None:
        if self.covariates and self.table.axis not in ("document", "cited"):
            raise ValueError("Covariates describe documents, so they belong on doc_topics or topic_links.")
        for name in self.covariates:
            self._add(name, [value for value in self._in_corpus(name) if value is not None])
        if len(self.names) > MAX_COLUMNS:
            raise ValueError(
                f"The covariates make {len(self.names):,} columns, and the limit is {MAX_COLUMNS:,}. "
                "Merge rare categories."
            )

    def _add(self, name: str, known: list[Value]) -> None:
        if len(set(known)) < 2:
            how = "by id in `metadata`" if name in self.metadata else "in the corpus"
            raise ValueError(
                f"The covariate {name!r} can explain nothing: no two documents differ in it {how}."
            )
        if len({isinstance(value, str) for value in known}) > 1:
            raise ValueError(f"The covariate {name!r} mixes numbers and text.")
        if isinstance(known[0], str):
            self.levels[name] = {level: n for n, level in enumerate(sorted(set(known)), len(self.names))}
            self.names += [f"{name}={level}" for level in self.levels[name]]
        else:
            numbers = np.array(known, float)
            self.scales[name] = len(self.names), numbers.mean(), numbers.std()
            self.names.append(name)

    def matrix(self) -> NDArray:
        """Items × columns."""
        columns = {name: self._in_corpus(name) for name in self.covariates}
        items = ({name: values[item] for name, values in columns.items()} for item in range(self.table.items))
        return np.array([self._encode(values) for values in items])

    def row(self, query: Query) -> NDArray:
        """The columns of a document that may be new. Its own covariates are looked up by its id."""
        own = {name: values.get(query.id or "") for name, values in self.metadata.items()}
        known = {"year": query.year, "venue": query.venue} | own
        return self._encode({name: known[name] for name in self.covariates})

    def _encode(self, values: Mapping[str, Any]) -> NDArray:
        row = np.zeros(len(self.names))
        row[0] = 1
        for name, value in values.items():
            if name in self.scales and value is not None:
                column, mean, deviation = self.scales[name]
                row[column] = (value - mean) / deviation
            elif value in self.levels.get(name, ()):
                row[self.levels[name][value]] = 1
        return row

    def _in_corpus(self, name: str) -> Sequence[Any]:
        corpus = self.table.corpus
        if name in self.metadata:
            return [self.metadata[name].get(id) for id in corpus.ids]
        return corpus.years if name == "year" else corpus.venues


def _is_missing(value: Any) -> bool:
    # NaN differs from itself, and pandas' NA has no truth value.
    return value is None or str(value == value) != "True"


def _plain(name: str, value: Any) -> Value:
    if isinstance(value, str):
        return str(value)
    if not isinstance(value, Real | np.bool_) or not np.isfinite(float(value)):
        raise ValueError(f"The covariate {name!r} must hold finite numbers or text, not {value!r}.")
    return float(value)
