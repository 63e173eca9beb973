"""Each generative model's own probability that a query cites a document."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Query
from citezoo.inference import TOPIC_LINKS, Posterior
from citezoo.prediction.pair_models import pair_scorer

Scorer = Callable[[Query], NDArray]


def query_mixtures(posterior: Posterior, query: Query) -> NDArray[np.float32]:
    """Chains × topics: the fitted mixture of a document of the corpus, or else the inferred one."""
    if query.row is None or len(query.spots):
        return posterior.infer([query])[:, 0]
    return posterior.doc_topics[:, query.row]


def has_link_probability(posterior: Posterior) -> bool:
    """Whether the model's story predicts links."""
    return "pairs" in posterior.schema.parts or TOPIC_LINKS in posterior.tables


def link_probability(posterior: Posterior) -> Scorer:
    name = posterior.settings.model
    if not has_link_probability(posterior):
        raise ValueError(
            f"{name} does not predict links. The rankers default and lda-bayes work with any model."
        )
    if TOPIC_LINKS not in posterior.tables:
        score = pair_scorer(posterior)
        return lambda query: score(query, query_mixtures(posterior, query)).mean(axis=0)
    return lambda query: posterior.predict(TOPIC_LINKS, query_mixtures(posterior, query)[:, None])[0]
