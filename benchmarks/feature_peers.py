"""Other libraries' counterparts of citezoo's features. Each is set up first, and only its call is timed."""

import json
import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.processes import cost

TOPICS, TEXTS, OPENING = 50, 100, 150
SWEEPS, LEARNING_SWEEPS = 10, 40

Call = Callable[[], object]


class Inputs(NamedTuple):
    documents: list[list[str]]
    links: list[tuple[int, int]]
    authors: list[list[str]]
    folder: Path

    @property
    def texts(self) -> list[list[str]]:
        return [words[:OPENING] for words in self.documents[:TEXTS]]


def scikit_learn_reading(inputs: Inputs) -> Call:
    """It neither stems nor reads citations."""
    from sklearn.feature_extraction.text import CountVectorizer

    lines = (inputs.folder / "corpus.jsonl").open(encoding="utf-8")
    return partial(CountVectorizer().fit_transform, (json.loads(line)["text"] for line in lines))


def topica_corpus(inputs: Inputs) -> Any:
    import topica

    return topica.Corpus.from_documents(inputs.documents)


def topica_fit(model: str, inputs: Inputs, *data: object, iters: int = SWEEPS, **options: object) -> Call:
    import topica

    quiet = {"num_samples": 1, "sample_interval": 1, "keep_theta_draws": False} if model == "LDA" else {}
    fit = getattr(topica, model)(TOPICS, **options).fit
    return partial(fit, topica_corpus(inputs), *data, iters=iters, progress=False, **quiet)


def tomotopy_fit(model: str, inputs: Inputs, sweeps: int = SWEEPS, optimise_every: int | None = None) -> Call:
    import tomotopy

    fitted = getattr(tomotopy, model)(k=TOPICS, seed=0)
    if optimise_every is not None:
        fitted.optim_interval = optimise_every
    for words in inputs.documents:
        fitted.add_doc(words)
    return partial(fitted.train, sweeps, workers=1)


def gensim_svi(inputs: Inputs) -> Call:
    from gensim.corpora import Dictionary
    from gensim.models import LdaModel

    words = Dictionary(inputs.documents)
    bags = list(map(words.doc2bow, inputs.documents))
    return partial(LdaModel, bags, TOPICS, words, passes=SWEEPS, chunksize=256, eval_every=None)


def finished(fit: Any) -> Any:
    """The model whose method `fit` is, once it has run."""
    fit()
    return fit.func.__self__


def saving(thing: Any, inputs: Inputs) -> Call:
    return partial(thing.save, str(inputs.folder / "peer"))


def opening(thing: Any, inputs: Inputs) -> Call:
    saving(thing, inputs)()
    return partial(type(thing).load, str(inputs.folder / "peer"))


def tomotopy_lda(inputs: Inputs) -> Any:
    return finished(tomotopy_fit("LDAModel", inputs, 2))


def topica_lda(inputs: Inputs) -> Any:
    return finished(topica_fit("LDA", inputs, iters=2))


def tomotopy_inference(inputs: Inputs) -> Call:
    model = tomotopy_lda(inputs)
    return lambda: model.infer(list(map(model.make_doc, inputs.texts)), workers=1)


PEERS: dict[str, dict[str, Callable[[Inputs], Call]]] = {
    "read JSON Lines": {"scikit-learn": scikit_learn_reading},
    "save a corpus": {"topica": lambda x: saving(topica_corpus(x), x)},
    "reopen it": {"topica": lambda x: opening(topica_corpus(x), x)},
    "Gibbs, LDA": {
        "tomotopy": partial(tomotopy_fit, "LDAModel", optimise_every=0),
        "topica": partial(topica_fit, "LDA"),
    },
    f"Gibbs, sampled α, {LEARNING_SWEEPS} sweeps": {
        "tomotopy": lambda x: tomotopy_fit("LDAModel", x, LEARNING_SWEEPS, optimise_every=32),
        "topica": lambda x: topica_fit("LDA", x, iters=LEARNING_SWEEPS, burn_in=0, optimize_interval=32),
    },
    "Gibbs, logistic normal": {"tomotopy": partial(tomotopy_fit, "CTModel")},
    "Gibbs, RTM": {"topica": lambda x: topica_fit("RTM", x, x.links, inference="gibbs")},
    "Gibbs, author-topic": {"topica": lambda x: topica_fit("AuthorTopic", x, x.authors)},
    "SVI, LDA": {"topica": partial(topica_fit, "OnlineLDA"), "gensim": gensim_svi},
    "save a fit": {
        "tomotopy": lambda x: saving(tomotopy_lda(x), x),
        "topica": lambda x: saving(topica_lda(x), x),
    },
    "open it and list its topics": {
        "tomotopy": lambda x: opening(tomotopy_lda(x), x),
        "topica": lambda x: opening(topica_lda(x), x),
    },
    f"infer {TEXTS} new texts": {
        "tomotopy": tomotopy_inference,
        "topica": lambda x: partial(topica_lda(x).transform, x.texts),
    },
}


def measure_peer(feature: str, peer: str, folder: Path) -> tuple[float, float]:
    vocabulary, words, offsets, links, authors = pickle.loads((folder / "inputs").read_bytes())
    documents = [text.tolist() for text in np.split(np.array(vocabulary, object)[words], offsets[1:-1])]
    return cost(PEERS[feature][peer](Inputs(documents, links, authors, folder)))
