"""What the topic model says, pooled over its chains.

The query's mixture is inferred from its words alone, because the fitted one has seen its links.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from citezoo.inference import TOPIC_WORDS
from citezoo.inference.engine import LINK_TOPICS
from citezoo.inference.results.fold_in import fold_in_words
from citezoo.prediction.features.feature import feature
from citezoo.prediction.library import Library, Vector, once
from citezoo.prediction.vectors import ratio, strongest, sum_rows
from citezoo.prediction.view import Scope, Text, View

PSEUDO_CITATIONS = 0.1
CITED_IN_TOPIC = "often cited on these topics"


@once
def mixture(text: Text) -> NDArray[np.float32]:
    """Chains × topics."""
    posterior = text.library.posterior
    return fold_in_words(posterior.tables[TOPIC_WORDS], posterior.doc_prior, *text.counts).astype(np.float32)


@once
def mixtures(library: Library) -> NDArray[np.float32]:
    """Documents × (chains × topics)."""
    posterior = library.posterior
    if posterior.schema.parts:
        # These models draw linked documents together, so a cited mixture would give its citers away.
        return np.array([mixture(Text.of(library, row)).ravel() for row in range(len(library))])
    return posterior.doc_topics.transpose(1, 0, 2).reshape(len(library), -1)


@once
def root_mixtures(library: Library) -> NDArray[np.float32]:
    return np.sqrt(mixtures(library))


@once
def overlaps(text: Text) -> NDArray:
    """The Bhattacharyya coefficient with each document's mixture."""
    return root_mixtures(text.library) @ np.sqrt(mixture(text).ravel()) / len(mixture(text))


@feature("topics", "similar topics", needs="topics", prior=2)
def topic_overlap(view: View) -> Vector:
    return overlaps(view.text) ** 2 * view.scope.live


def bayes(view: View, prior: Vector) -> Vector:
    """Σ_k P(document | k) P(k | query), where P(document | k) ∝ P(k | document) × prior."""
    table, wanted = mixtures(view.library), mixture(view.text)
    return prior * (table @ ratio(wanted.ravel(), prior @ table)) / len(wanted)


@feature("topics", CITED_IN_TOPIC, needs="topics", prior=1)
def lda_bayes(view: View) -> Vector:
    return bayes(view, (view.scope.citations + PSEUDO_CITATIONS) * view.scope.live)


def lda_bayes_uniform(view: View) -> Vector:
    return bayes(view, view.scope.live)


@feature("topics", CITED_IN_TOPIC, needs="topics links")
def cited_by_same_topics(view: View) -> Vector:
    return view.scope.over_citers(strongest(topic_overlap(view), 100))


@feature("topics", CITED_IN_TOPIC, needs="topics links")
def citer_topic_overlap(view: View) -> Vector:
    return ratio(view.scope.over_citers(topic_overlap(view)), view.scope.citations)


@once
def links_by_topic(library: Library) -> csr_array:
    """(Chains × topics) × links: each link's share of each topic. All 0 if the model gives links no topic."""
    posterior, shape = library.posterior, (len(library.corpus.links), library.posterior.topics)
    chains = [
        sum(posterior.counts(LINK_TOPICS, chain), csr_array(shape)) for chain in range(posterior.chains)
    ]
    counts = hstack(chains, format="csr", dtype=np.float32)[library.link_order]
    counts.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    return counts.T.tocsr()


@once
def links_per_topic(scope: Scope) -> NDArray[np.float32]:
    return links_by_topic(scope.library) @ scope.live_links


@feature("topics", CITED_IN_TOPIC, needs="topics links")
def link_topic_probability(view: View) -> Vector:
    """Σ_k θ_k γ_kd, with γ counted over the live links only."""
    weights = mixture(view.text).ravel() / (links_per_topic(view.scope) + 1)
    return view.scope.over_links(sum_rows(links_by_topic(view.library), np.arange(len(weights)), weights))
