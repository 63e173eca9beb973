"""The prior of the correlated topic model (Blei and Lafferty 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpy.typing import NDArray

from citezoo.models.priors.base import Layout, Learned, NewDocuments, Prior, auxiliary, derived
from citezoo.models.priors.covariates import Design, Metadata, checked_covariates


@dataclass(frozen=True)
class LogisticNormal(Prior):
    """An item's log weights over the topics ~ Normal(x · effects, covariance). Rows are their softmax.

    x holds an intercept and any covariates, which make this the prevalence model of the structural
    topic model. The covariance ~ InverseWishart, and each row of effects ~ Normal(0, covariance).
    A mixture's log weights sum to zero, since a common shift would change nothing.
    Every draw keeps `{table}_effects` and `{table}_covariance`.

    Args:
        covariates: As in `DirichletRegression`, and so is `metadata`.
        scale: The prior mean of the covariance is `scale`² times the identity.
        strength: How many items' worth of evidence that mean has.
    """

    covariates: Sequence[str] = ()
    metadata: Metadata = field(default_factory=dict, repr=False)
    scale: float = 2.0
    strength: float = 10.0

    def __post_init__(self) -> None:
        self._set(**checked_covariates(self.covariates, self.metadata))
        self._set_positive("scale", "strength")

    def draw(self, table: Layout) -> Any:
        if table.is_mixture:
            table.require_several_topics()
        basis, design, dims = self.basis(table), self.design(table).matrix(), self.dims(table)
        rank = len(basis)
        freedom, scatter = self.wishart(rank)
        cholesky = auxiliary(table.site("cholesky"), dist.InverseWishartCholesky(freedom, scatter))
        root = cholesky.T @ basis

        # Standard normal sites leave no funnel for NUTS.
        def correlated(name: str, rows: int) -> Any:
            return auxiliary(table.site(name), dist.Normal().expand([rows, rank]).to_event()) @ root

        derived(table.site("covariance"), root.T @ root, *dims["covariance"])
        effects = derived(
            table.site("effects"), correlated("effect_noise", design.shape[1]), *dims["effects"]
        )
        log_weights = design @ effects + correlated("noise", table.items)
        with table.plate():
            return numpyro.deterministic(table.name, jax.nn.softmax(table.oriented(log_weights)))

    def for_new_documents(self, table: Layout, learned: Learned) -> NewDocuments:
        design, effects = self.design(table), learned("effects")
        return NewDocuments(lambda query: design.row(query) @ effects, learned("covariance"))

    def coordinates(self, table: Layout) -> dict[str, list[str]]:
        return {table.site("covariate"): self.design(table).names}

    def design(self, table: Layout) -> Design:
        return Design(table, self.covariates, self.metadata)

    def dims(self, table: Layout) -> dict[str, tuple[str, str]]:
        topic = table.topic_axis
        return {"effects": (table.site("covariate"), topic), "covariance": (topic, f"other_{topic}")}

    def wishart(self, rank: int) -> tuple[float, NDArray]:
        """The degrees of freedom and the scale matrix of the covariance's prior."""
        return rank + 1 + self.strength, self.strength * self.scale**2 * np.eye(rank)

    @staticmethod
    def basis(table: Layout) -> NDArray:
        """Orthonormal rows that span an item's log weights. For a mixture they are Helmert's contrasts."""
        if not table.is_mixture:
            return np.eye(table.topics)
        contrasts = np.tri(table.topics, k=-1)[1:] - np.diag(np.arange(table.topics))[1:]
        return contrasts / np.linalg.norm(contrasts, axis=1, keepdims=True)
