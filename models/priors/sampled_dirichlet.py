"""A Dirichlet whose concentration is learned (Wallach, Mimno and McCallum 2009)."""

from dataclasses import dataclass

import jax.numpy as jnp
import numpyro.distributions as dist

from citezoo.models.priors.base import Layout, Prior, hyperparameter
from citezoo.models.priors.dirichlet import base_measure, check_base, rows_from


@dataclass(frozen=True)
class SampledDirichlet(Prior):
    """Each row ~ Dirichlet(concentration × base), and concentration ~ Gamma(shape, rate).

    Every draw keeps `{table}_concentration`.

    Args:
        per_topic: Whether each topic has a concentration of its own. On `doc_topics`, some topics can
            then be common and others rare. On `topic_words`, some can be broad and others narrow.
        base: As in `Dirichlet`.
    """

    per_topic: bool = False
    shape: float = 1.0
    rate: float = 1.0
    base: str = "uniform"

    def __post_init__(self) -> None:
        if not isinstance(self.per_topic, bool):
            raise ValueError(f"`per_topic` must be true or false, not {self.per_topic!r}.")
        check_base(self.base)
        self._set_positive("shape", "rate")

    def distribution(self, table: Layout) -> dist.Distribution:
        dims = self.dims(table)
        hyperprior = dist.Gamma(self.shape, self.rate).expand([table.topics] * len(dims))
        concentration = hyperparameter(table.site("concentration"), hyperprior, *dims)
        if not table.is_mixture:
            concentration = jnp.expand_dims(concentration, -1)
        return rows_from(concentration * base_measure(self.base, table))

    def dims(self, table: Layout) -> tuple[str, ...]:
        """The axes of the concentration."""
        return (table.topic_axis,) if self.per_topic else ()
