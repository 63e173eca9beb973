"""The fixed Dirichlet, and the base measures that the Dirichlet families share."""

import reprlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpyro.distributions as dist
from numpy.typing import ArrayLike, NDArray

from citezoo.corpus.checks import check_choice
from citezoo.models.priors.base import Layout, Prior

BASES = ("uniform", "frequency")


@dataclass(frozen=True, repr=False)
class Dirichlet(Prior):
    """Each row ~ Dirichlet(concentration × base).

    Args:
        concentration: One number, one for each column, or one for each cell.
        base: "frequency" weighs each word by its count in the corpus, and each cited document by its
            citations. The weights average one, so a row's total concentration stays the same.
    """

    concentration: ArrayLike
    base: str = "uniform"

    def __post_init__(self) -> None:
        check_base(self.base)
        self._set(concentration=_as_tuples(_checked(self.concentration).tolist()))

    def distribution(self, table: Layout) -> dist.Distribution:
        given, (rows, columns) = np.array(self.concentration), table.shape
        if given.shape not in ((), (columns,), (1, columns), (rows, 1), table.shape):
            raise ValueError(
                f"The concentration must be one number, {columns:,} (one for each {table.columns}), "
                f"or of shape ({rows}, 1) or {table.shape}, but its shape is {given.shape}."
            )
        return rows_from(given * base_measure(self.base, table))

    def __repr__(self) -> str:
        return f"Dirichlet(concentration={reprlib.repr(self.concentration)}, base={self.base!r})"


def rows_from(concentration: Any) -> dist.Dirichlet:
    # NumPyro's own check would refuse rows that small concentrations round to zero.
    return dist.Dirichlet(concentration, validate_args=False)


def check_base(base: str) -> None:
    check_choice("base measure", base, BASES)


def base_measure(base: str, table: Layout) -> NDArray:
    """A weight for each column. They average one."""
    if base == "uniform":
        return np.ones(table.shape[1])
    if table.is_mixture or (frequencies := table.frequencies()) is None:
        raise ValueError(
            f"The frequency base needs a table over words or cited documents, not over {table.columns}s."
        )
    # Adding one leaves room for what was never seen.
    return (frequencies + 1) / (frequencies + 1).mean()


def _checked(concentration: Any) -> NDArray:
    problem = (
        f"A concentration must be a number above 0, or an array of them, not {reprlib.repr(concentration)}."
    )
    try:
        values = np.asarray(concentration)
    except ValueError:
        raise ValueError(problem) from None
    if values.dtype.kind not in "iuf" or not np.all(np.isfinite(values) & (values > 0)):
        raise ValueError(problem)
    return values.astype(float)


def _as_tuples(values: Any) -> Any:
    return tuple(map(_as_tuples, values)) if isinstance(values, list) else values
