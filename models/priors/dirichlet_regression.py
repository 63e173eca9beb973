"""Dirichlet-multinomial regression (Mimno and McCallum 2008)."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist

from citezoo.models.priors.base import Layout, Learned, NewDocuments, Prior, hyperparameter
from citezoo.models.priors.covariates import Design, Metadata, checked_covariates
from citezoo.models.priors.dirichlet import rows_from


@dataclass(frozen=True)
class DirichletRegression(Prior):
    """A document's concentration for topic k is `concentration × exp(x · effects[:, k])`.

    x holds an intercept and the document's covariates, and each effect ~ Normal(0, scale). On
    `topic_links`, x describes the cited document. Every draw keeps `{table}_effects`.

    Args:
        covariates: "year", "venue" or both.
        metadata: Covariates of your own, as `{name: {id: number or category}}` or a DataFrame indexed by id.
        concentration: Where the intercept is centred. By default the table's own default.
    """

    covariates: Sequence[str] = ()
    metadata: Metadata = field(default_factory=dict, repr=False)
    scale: float = 1.0
    concentration: float | None = None

    def __post_init__(self) -> None:
        self._set(**checked_covariates(self.covariates, self.metadata))
        self._set_positive("scale", *([] if self.concentration is None else ["concentration"]))
        if not self.covariates:
            raise ValueError("A regression needs `covariates`, such as ['year', 'venue'], or `metadata`.")

    def distribution(self, table: Layout) -> dist.Distribution:
        design = self.design(table)
        hyperprior = dist.Normal(0.0, self.scale).expand([len(design.names), table.topics])
        effects = hyperparameter(table.site("effects"), hyperprior, table.site("covariate"), table.topic_axis)
        return rows_from(table.oriented(self.centre(table) * jnp.exp(design.matrix() @ effects)))

    def for_new_documents(self, table: Layout, learned: Learned) -> NewDocuments:
        design, effects = self.design(table), learned("effects")
        return NewDocuments(lambda query: self.centre(table) * np.exp(design.row(query) @ effects))

    def coordinates(self, table: Layout) -> dict[str, list[str]]:
        return {table.site("covariate"): self.design(table).names}

    def design(self, table: Layout) -> Design:
        return Design(table, self.covariates, self.metadata)

    def centre(self, table: Layout) -> float:
        return self.concentration or table.default
