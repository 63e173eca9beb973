"""A small network that scores a document from its features, trained to rank.

The gradient is written out, because JAX would take longer to compile it than the training takes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citezoo.prediction.store import Weights

HIDDEN = 32, 16
BATCH, EPOCHS, LEAST_STEPS = 32, 5, 150
LEARNING_RATE, MOMENTUM, MEMORY = 1e-2, 0.9, 0.99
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


def layers(weights: Weights, inputs: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """For documents × columns: both hidden layers, and what training adds to the starting score."""
    first = np.maximum(inputs @ weights["first"] + weights["first_bias"], 0)
    second = np.maximum(first @ weights["second"] + weights["second_bias"], 0)
    return first, second, inputs @ weights["linear"] + second @ weights["last"]


def untrained(columns: int, rng: np.random.Generator) -> Weights:
    """Weights that add nothing to the starting score."""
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


def gradient(weights: Weights, lists: Lists) -> Weights:
    """Of the mean over the questions of Σ_right answers × log(1 + Σ_wrong stands_for × exp(wrong - right)).

    That is each right answer's softmax loss against all wrong ones of the corpus, as the sample estimates it.
    """
    inputs = lists.inputs.reshape(lists.start.size, -1)
    first, second, added = layers(weights, inputs)
    scores = lists.start + added.reshape(lists.start.shape)
    odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -50))
    wrong = (lists.stands_for * odds).sum(axis=1, keepdims=True)
    pull = lists.answers / (odds + wrong)
    at_scores = (lists.stands_for * odds * pull.sum(axis=1, keepdims=True) - pull * wrong).ravel() / len(odds)
    at_second = np.outer(at_scores, weights["last"]) * (second > 0)
    at_first = at_second @ weights["second"].T * (first > 0)
    return {
        "first": inputs.T @ at_first,
        "first_bias": at_first.sum(axis=0),
        "second": first.T @ at_second,
        "second_bias": at_second.sum(axis=0),
        "last": at_scores @ second,
        "linear": at_scores @ inputs,
    }


def train(lists: Lists, rng: np.random.Generator) -> Weights:
    """Adam on the loss and a penalty. The fewer the questions, the nearer the result stays to the start."""
    questions, _, columns = lists.inputs.shape
    steps = max(EPOCHS * questions // BATCH, LEAST_STEPS)
    order = np.concatenate([rng.permutation(questions) for _ in range(steps * BATCH // questions + 1)])
    weights = untrained(columns, rng)
    means, squares = ({name: np.zeros_like(x) for name, x in weights.items()} for _ in range(2))
    for step, chosen in enumerate(order[: steps * BATCH].reshape(steps, BATCH), 1):
        unbiased = (1 - MEMORY**step) ** 0.5 / (1 - MOMENTUM**step)
        rate = LEARNING_RATE * (1 - step / (steps + 1)) * unbiased
        for name, slope in gradient(weights, Lists(*(part[chosen] for part in lists))).items():
            slope += 2 * PENALTY / questions * weights[name]
            means[name] += (1 - MOMENTUM) * (slope - means[name])
            squares[name] += (1 - MEMORY) * (slope**2 - squares[name])
            weights[name] -= rate * means[name] / (np.sqrt(squares[name]) + 1e-8)
    # The penalty leaves unused weights so near to 0 that arithmetic on them would be slow.
    return {name: values * (np.abs(values) > 1e-6) for name, values in weights.items()}
