"""What every family of priors has in common."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import reduce
from typing import Any, ClassVar, NamedTuple

import numpy as np
import numpyro
import numpyro.distributions as dist
from numpy.typing import NDArray
from numpyro.primitives import Messenger

from citezoo.corpus import Corpus, Query
from citezoo.corpus.checks import positive

FAMILIES: dict[str, type["Prior"]] = {}
"""Each family by the name that it has in a file. A subclass of `Prior` adds itself."""

# Chosen by held-out results: see docs/priors.md.
DEFAULT_PRIORS = {"doc_topics": 0.1, "topic_words": 0.05, "topic_links": 0.01}
OTHER_TABLES = 0.1


@dataclass(frozen=True, eq=False)
class Layout:
    """The table that a prior is asked for. Each of its rows is a distribution over its columns."""

    name: str
    rows: str | None
    columns: str
    shape: tuple[int, int]
    corpus: Corpus
    item_names: Sequence[str] | None = None

    @property
    def is_mixture(self) -> bool:
        """Whether its rows are items with a distribution over topics, rather than the other way round."""
        return self.rows != "topic"

    @property
    def axis(self) -> str | None:
        """What its items are, such as "document" or "word"."""
        return self.rows if self.is_mixture else self.columns

    @property
    def items(self) -> int:
        return self.shape[not self.is_mixture]

    @property
    def topics(self) -> int:
        return self.shape[self.is_mixture]

    @property
    def topic_axis(self) -> str:
        return self.columns if self.is_mixture else "topic"

    @property
    def default(self) -> float:
        """The concentration of the symmetric Dirichlet that the table has unless it is given a prior."""
        return DEFAULT_PRIORS.get(self.name, OTHER_TABLES)

    def site(self, what: str) -> str:
        """The name of one of the prior's own sites, such as "doc_topics_concentration"."""
        return f"{self.name}_{what}"

    def plate(self) -> numpyro.plate:
        return numpyro.plate(self.rows or self.site("row"), self.shape[0])

    def oriented(self, values: Any) -> Any:
        """Turn items × topics into rows × columns, or back."""
        return values if self.is_mixture else values.T

    def require_several_topics(self) -> None:
        if self.topics < 2:
            raise ValueError("It weighs topics against each other, so it needs at least two.")

    def frequencies(self) -> NDArray | None:
        """How often each item occurs: a word's tokens, a cited document's citations, a document's length."""
        if self.axis == "document":
            return self.corpus.lengths
        seen = {"word": self.corpus.words, "cited": self.corpus.links[:, 1]}.get(str(self.axis))
        if seen is None:
            return None
        # In parts, since `bincount` copies its input, and the words may be mapped from the disk.
        parts = np.array_split(seen, 1 + len(seen) // 2**21)
        return reduce(np.add, (np.bincount(part, minlength=self.items) for part in parts))


class NewDocuments(NamedTuple):
    """The prior on the mixture of a document that a fit has not seen."""

    location: Callable[[Query], NDArray]
    """A query's Dirichlet concentration, or with `covariance` the mean of its normal log weights."""
    covariance: NDArray | None = None


Learned = Callable[[str], NDArray]
"""One chain's posterior mean of a prior's own site, by a name such as "concentration"."""


@dataclass(frozen=True)
class Prior:
    """A prior on the rows of a table. A family is a frozen dataclass that overrides `distribution`.

    That is all that it needs to be printed, compared, saved, read from TOML and fitted by every engine.
    """

    family: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.family = re.sub(r"(?<=.)(?=[A-Z])", "-", cls.__name__).lower()
        FAMILIES[cls.family] = cls

    def distribution(self, table: Layout) -> dist.Distribution:
        """Sample any hyperparameters, and return the distribution of the table's rows."""
        raise NotImplementedError

    def draw(self, table: Layout) -> Any:
        """Declare the table's site."""
        rows = self.distribution(table)
        if table.rows is None:  # NumPyro's TraceEnum_ELBO fails on a plate of one
            return numpyro.sample(table.name, rows.expand([1]).to_event(1))
        with table.plate():
            return numpyro.sample(table.name, rows)

    def for_new_documents(self, table: Layout, learned: Learned) -> NewDocuments | None:
        """None stands for the table's mean concentration, or the Dirichlet that is most like its rows."""
        return None

    def coordinates(self, table: Layout) -> dict[str, list[str]]:
        """Labels for the axes of its own sites."""
        return {}

    def to_plain(self) -> dict[str, Any]:
        """What a TOML or JSON file holds of it."""
        return {"family": self.family} | {f.name: getattr(self, f.name) for f in fields(self) if f.compare}

    def _set(self, **checked: Any) -> None:
        vars(self).update(checked)

    def _set_positive(self, *names: str) -> None:
        self._set(**{name: positive(name, getattr(self, name)) for name in names})


class annotate(Messenger):
    """Adds to the `infer` dictionary of one site, which may be a deterministic one."""

    def __init__(self, name: str, **infer: Any) -> None:
        self.name, self.infer = name, infer
        super().__init__()

    def process_message(self, msg: dict[str, Any]) -> None:
        if msg["type"] in ("sample", "deterministic") and msg["name"] == self.name:
            msg["infer"] = {**msg.get("infer", {}), **self.infer}


def hyperparameter(name: str, prior: dist.Distribution, *dims: str) -> Any:
    """A latent site that every draw keeps. Axes whose name ends in "topic" are aligned with the topics."""
    return numpyro.sample(name, prior.to_event(), infer={"event_dims": list(dims), "report": True})


def auxiliary(name: str, prior: dist.Distribution) -> Any:
    """A latent site that no draw keeps, because something derived from it says more."""
    return numpyro.sample(name, prior, infer={"report": False})


def derived(name: str, value: Any, *dims: str) -> Any:
    """A function of latent sites that every draw keeps."""
    with annotate(name, event_dims=list(dims), report=True):
        return numpyro.deterministic(name, value)


def several(name: str, values: Any) -> tuple:
    """A list as a tuple. A lone string or number is a list of one."""
    if isinstance(values, Mapping) or values is None:
        raise ValueError(f"`{name}` must be a list, not {values!r}.")
    lone = isinstance(values, str) or not np.iterable(values)
    return tuple(x.item() if isinstance(x, np.generic) else x for x in ([values] if lone else values))
