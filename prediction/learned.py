"""The default ranker: a network over all features that the corpus has the evidence for."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from citezoo.corpus.checks import whole_number
from citezoo.corpus.progress import wants_bar
from citezoo.prediction import network
from citezoo.prediction.columns import choose_columns, encode, measure, standardise, starting_scores
from citezoo.prediction.episodes import document_episodes, spot_episodes
from citezoo.prediction.features import FEATURES
from citezoo.prediction.library import Library
from citezoo.prediction.ranker import Causes, Ranker
from citezoo.prediction.samples import Sample, sample_list
from citezoo.prediction.store import Weights
from citezoo.prediction.view import View

GROUPS = tuple(dict.fromkeys(feature.group for feature in FEATURES.values()))
QUESTIONS, LEAST_QUESTIONS = 4000, 20


class Learned(Ranker):
    """The score is the probability that a document is the query's next citation, if it has one more.

    It starts as a fixed blend of features, and learns from links that it hides from itself. Whole
    queries and spots have a network each, which is trained when it is first needed.

    Args:
        without: Groups of features to leave out, from `GROUPS`.
        questions: The most training questions to ask.
    """

    def __init__(
        self, library: Library, without: Iterable[str] = (), questions: int = QUESTIONS, seed: int = 0
    ) -> None:
        super().__init__(library)
        self.without = sorted({without} if isinstance(without, str) else set(without))
        if unknown := set(self.without) - set(GROUPS):
            raise ValueError(
                f"There is no group of features {min(unknown)!r}. There are {', '.join(GROUPS)}."
            )
        self.questions, self.seed = whole_number("questions", questions, 0), whole_number("seed", seed, 0)
        self._columns = {kind: choose_columns(library.holds, self.without, kind) for kind in (False, True)}

    @property
    def reads(self) -> frozenset[str]:
        return frozenset({"links", "authors", "years"}) - set(self.without)

    def weights(self, for_spots: bool = False) -> Weights:
        """The trained network. On first use this trains it, unless it was saved with the fit."""
        columns = self._columns[for_spots]
        settings = ["default", self.questions, self.seed, [(each.name, each.prior) for each in columns]]
        return self.library.store.fetch(settings, lambda: self._train(for_spots))

    def _score(self, view: View) -> NDArray:
        return self._score_spot(view, None)

    def _score_spot(self, view: View, spot: int | None) -> NDArray:
        values = measure(self._columns[spot is not None], view, spot)
        logits = self._logits(values, values.max(axis=1), spot is not None)
        odds = np.exp(logits - logits.max(), dtype=np.float64) * view.candidates
        return odds / (odds.sum() or 1)

    def causes(self, view: View, spot: int | None, rows: NDArray) -> Causes:
        """How far the score would fall if each reason's features were those of an average candidate."""
        columns = self._columns[spot is not None]
        values = measure(columns, view, spot)
        highest, usual = values.max(axis=1), values.sum(axis=1, keepdims=True) / max(view.candidates.sum(), 1)
        stated = np.array([column.feature.reason for column in columns])
        reasons = [reason for reason in dict.fromkeys(stated.tolist()) if reason]
        # A reason must say something true of the document, so only features above the average are lowered.
        lowered = np.minimum(values[:, rows], usual)
        variants = [np.where((stated == reason)[:, None], lowered, values[:, rows]) for reason in reasons]
        logits = self._logits(np.hstack([values[:, rows], *variants]), highest, spot is not None)
        whole, *lessened = logits.reshape(len(reasons) + 1, len(rows))
        return {reason: whole - less for reason, less in zip(reasons, lessened, strict=True)}

    def _logits(self, values: NDArray, highest: NDArray, for_spots: bool) -> NDArray:
        weights = self.weights(for_spots)
        inputs = standardise(weights, encode(values.T, highest, weights["typical"]))
        return (
            starting_scores(self._columns[for_spots], values, highest) + network.layers(weights, inputs)[-1]
        )

    def _train(self, for_spots: bool) -> Weights:
        rng, columns = np.random.default_rng(self.seed), self._columns[for_spots]
        episodes = (spot_episodes if for_spots else document_episodes)(self.library, self.questions, rng)
        shown = tqdm(
            episodes,
            "Training the ranker",
            unit=" questions",
            disable=not wants_bar(None),
            leave=False,
            delay=2,
        )
        return learn([sample_list(columns, episode, rng) for episode in shown], len(columns), rng)


def learn(samples: list[Sample], features: int, rng: np.random.Generator) -> Weights:
    """The scaling of the inputs, and the network. With too few questions the starting scores stand."""
    if len(samples) < LEAST_QUESTIONS:
        off = np.zeros(2 * features, np.float32)
        return network.untrained(len(off), rng) | {"typical": off[:features] + 1, "centre": off, "gain": off}
    values, highest, *targets = map(np.array, zip(*samples, strict=True))
    typical = np.array([np.median(x[x > 0]) if x.any() else 1 for x in values[:1000].T], np.float32)
    inputs = encode(values, highest[:, None], typical)
    spread = inputs.std(axis=(0, 1), dtype=np.float64)
    # What never varied in training must have no effect, and what seldom did no large one.
    gain = np.where(spread > 1e-6, 1 / np.maximum(spread, 0.2), 0).astype(np.float32)
    centre = inputs.mean(axis=(0, 1), dtype=np.float64).astype(np.float32)
    scaling = {"typical": typical, "centre": centre, "gain": gain}
    return scaling | network.train(network.Lists(standardise(scaling, inputs), *targets), rng)
