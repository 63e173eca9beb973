"""The one distribution that the models are built from."""

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike
from numpyro.distributions import Distribution, constraints


class RowCategorical(Distribution):
    """A categorical draw from row `row` of `table`, whose rows each sum to one.

    It equals `Categorical(table[row])`, but never builds that tokens × columns array, and it
    tells the Gibbs kernel which table a token reads.
    """

    pytree_data_fields = ("table", "row")
    has_enumerate_support = True

    def __init__(self, table: ArrayLike, row: ArrayLike, *, validate_args: bool | None = None) -> None:
        if jnp.ndim(table) != 2:
            raise ValueError(f"RowCategorical needs a table of rows × columns, not shape {jnp.shape(table)}.")
        self.table, self.row = table, row
        super().__init__(batch_shape=jnp.shape(row), validate_args=validate_args)

    @property
    def columns(self) -> int:
        return jnp.shape(self.table)[1]

    @constraints.dependent_property(is_discrete=True, event_dim=0)
    def support(self) -> constraints.Constraint:
        return constraints.integer_interval(0, self.columns - 1)

    def log_prob(self, value: ArrayLike) -> jax.Array:
        return jnp.log(jnp.asarray(self.table)[self.row, value])

    def sample(self, key: jax.Array | None, sample_shape: tuple[int, ...] = ()) -> jax.Array:
        if key is None:
            raise ValueError("Sampling needs a random key: wrap the model in numpyro.handlers.seed.")
        cumulative = jnp.cumsum(jnp.asarray(self.table), axis=1)
        point = jax.random.uniform(key, sample_shape + self.batch_shape) * cumulative[self.row, -1]
        # Bisect by gathers, so that memory stays linear in the tokens.
        column = jnp.zeros(point.shape, int)
        for power in reversed(range(self.columns.bit_length())):
            further = jnp.minimum(column + 2**power, self.columns - 1)
            column = jnp.where(cumulative[self.row, further - 1] <= point, further, column)
        return column

    def enumerate_support(self, expand: bool = True) -> jax.Array:
        values = jnp.arange(self.columns).reshape((-1,) + (1,) * len(self.batch_shape))
        return jnp.broadcast_to(values, (self.columns, *self.batch_shape)) if expand else values
