"""Say why a document is recommended: the features that weighed most, and the shared words and topic."""

import numpy as np
from numpy.typing import NDArray

from citezoo.inference import TOPIC_WORDS
from citezoo.prediction.features.text import full_texts
from citezoo.prediction.library import Library, once
from citezoo.prediction.papers import consensus_mixture, consensus_mixtures
from citezoo.prediction.ranker import Causes, Ranker
from citezoo.prediction.vectors import top_rows
from citezoo.prediction.view import Text, View

CAUSES, WORDS, TOPIC_NAME_WORDS = 3, 4, 3
# A cause is named if it weighs this share of the main one, and a topic if both sides have this share of it.
NOTABLE, SHARED_TOPIC = 0.25, 0.1


def explain(ranker: Ranker, view: View, spot: int | None, rows: NDArray) -> list[str]:
    """One line for each of these documents."""
    text = ranker.focus(view, spot).text
    parts = [_main_causes(ranker.causes(view, spot, rows), len(rows)), _shared_words(text, rows)]
    if "topics" in view.library.holds and len(text.words):
        parts.append(_shared_topics(text, rows))
    return ["; ".join(filter(None, each)) for each in zip(*parts, strict=True)]


def _main_causes(causes: Causes, documents: int) -> list[str]:
    names, lines = list(causes), []
    for weights in np.array(list(causes.values())).reshape(len(names), documents).T:
        notable = weights > NOTABLE * weights.max(initial=0)
        lines.append(", ".join(names[at] for at in top_rows(weights, CAUSES) if notable[at]))
    return lines


def _shared_words(text: Text, rows: NDArray) -> list[str]:
    index, vocabulary = full_texts(text.library), text.library.corpus.vocabulary
    wanted, documents, lines = np.zeros(len(vocabulary), np.float32), index.documents, []
    wanted[text.counts[0]] = index.vector(*text.counts)
    for row in rows:
        span = slice(*documents.indptr[row : row + 2])
        words = documents.indices[span]
        weights = documents.data[span] * wanted[words]
        shared = [vocabulary[words[at]] for at in top_rows(weights, WORDS) if weights[at] > 0]
        lines.append(f"words: {', '.join(shared)}" if shared else "")
    return lines


def _shared_topics(text: Text, rows: NDArray) -> list[str]:
    shared = np.minimum(consensus_mixtures(text.library)[rows], consensus_mixture(text))
    return [
        _topic_name(text.library, int(shares.argmax())) if shares.max() >= SHARED_TOPIC else ""
        for shares in shared
    ]


@once
def _topic_name(library: Library, topic: int) -> str:
    words = top_rows(_topic_words(library)[:, topic], TOPIC_NAME_WORDS)
    return f"topic {topic}: {', '.join(library.corpus.vocabulary[word] for word in words)}"


@once
def _topic_words(library: Library) -> NDArray:
    return library.posterior.table(TOPIC_WORDS)
