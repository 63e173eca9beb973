"""A small network that scores a document from its features, trained to rank."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.example_libraries.optimizers import adam
from numpy.typing import NDArray

from citezoo.prediction.store import Weights

HIDDEN = 64, 32
BATCH, EPOCHS, LEAST_STEPS = 32, 12, 200
LEARNING_RATE = 5e-3
PENALTY = 10.0
"""The weight of the squared weights against the sum of all questions' losses."""


class Lists(NamedTuple):
    """Training questions × the documents that were sampled for each."""

    inputs: NDArray
    """… × columns, standardised."""
    start: NDArray
    """The score before any training."""
    answers: NDArray
    """Sums to 1 over the right answers of a question."""
    stands_for: NDArray
    """For a wrong answer, how many of the corpus's wrong answers it represents. Otherwise 0."""


def correction(weights: Weights, inputs: Any) -> Any:
    """What training adds to the starting score, for NumPy's and JAX's arrays alike."""
    hidden = (inputs @ weights["first"] + weights["first_bias"]).clip(min=0)
    hidden = (hidden @ weights["second"] + weights["second_bias"]).clip(min=0)
    return inputs @ weights["linear"] + hidden @ weights["last"]


def untrained(columns: int, rng: np.random.Generator) -> Weights:
    """Weights whose correction is 0."""
    first, second = HIDDEN
    weights = {
        "first": rng.normal(0, columns**-0.5, (columns, first)),
        "first_bias": np.zeros(first),
        "second": rng.normal(0, first**-0.5, (first, second)),
        "second_bias": np.zeros(second),
        "last": np.zeros(second),
        "linear": np.zeros(columns),
    }
    return {name: values.astype(np.float32) for name, values in weights.items()}


def loss(weights: Weights, lists: Lists) -> jax.Array:
    """The softmax loss of each right answer against all wrong ones of the corpus, as the sample estimates it."""
    scores = lists.start + correction(weights, lists.inputs)
    wrong = jax.nn.logsumexp(scores + jnp.log(lists.stands_for + 1e-30), axis=1, keepdims=True)
    return (lists.answers * jax.nn.softplus(wrong - scores)).sum(axis=1).mean()


def train(lists: Lists, rng: np.random.Generator) -> Weights:
    """Minimise the loss and a penalty. The fewer the questions, the nearer the result stays to the start."""
    questions, _, columns = lists.inputs.shape
    steps = max(EPOCHS * questions // BATCH, LEAST_STEPS)
    begin, update, current = adam(lambda step: LEARNING_RATE * (1 - step / steps))

    def objective(weights: Weights, batch: Lists) -> jax.Array:
        size = sum(jnp.square(values).sum() for values in weights.values())
        return loss(weights, batch) + PENALTY / questions * size

    @jax.jit
    def improve(step: int, state: Any, batch: Lists) -> Any:
        return update(step, jax.grad(objective)(current(state), batch), state)

    state = jax.jit(begin)(untrained(columns, rng))
    order = np.concatenate([rng.permutation(questions) for _ in range(steps * BATCH // questions + 1)])
    for step in range(steps):
        chosen = order[step * BATCH : (step + 1) * BATCH]
        state = jax.block_until_ready(improve(step, state, Lists(*(part[chosen] for part in lists))))
    return {name: np.asarray(values) for name, values in current(state).items()}
