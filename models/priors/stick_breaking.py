"""A truncated hierarchical Dirichlet process (Teh, Jordan, Beal and Blei 2006)."""

from dataclasses import dataclass

import jax.numpy as jnp
import numpyro.distributions as dist

from citezoo.models.priors.base import Layout, Prior, auxiliary, derived, hyperparameter
from citezoo.models.priors.dirichlet import rows_from

# The Gibbs kernel's least concentration. A long stick's last pieces would otherwise round to zero.
LEAST_CONCENTRATION = 1e-10


@dataclass(frozen=True)
class StickBreaking(Prior):
    """Topics that the corpus does not need empty out, so `topics` is only an upper limit.

    Each topic in turn breaks a share ~ Beta(1, spread) off what is left of a stick, and the last takes
    the rest. Each row ~ Dirichlet(concentration × those weights), and concentration ~ Gamma(shape, rate).
    Every draw keeps `{table}_weights` and `{table}_concentration`.

    Args:
        spread: The larger it is, the more topics are expected to have weight.
    """

    spread: float = 1.0
    shape: float = 1.0
    rate: float = 1.0

    def __post_init__(self) -> None:
        self._set_positive("spread", "shape", "rate")

    def distribution(self, table: Layout) -> dist.Distribution:
        if not table.is_mixture:
            raise ValueError(
                "It shares weight out among topics, so it belongs on a mixture such as doc_topics."
            )
        table.require_several_topics()
        shares = dist.Beta(1.0, self.spread).expand([table.topics - 1]).to_event()
        breaks = auxiliary(table.site("breaks"), shares)
        left = jnp.cumprod(jnp.append(1.0, 1 - breaks))
        weights = derived(table.site("weights"), jnp.append(breaks, 1.0) * left, table.topic_axis)
        concentration = hyperparameter(table.site("concentration"), dist.Gamma(self.shape, self.rate))
        return rows_from(jnp.maximum(concentration * weights, LEAST_CONCENTRATION))
