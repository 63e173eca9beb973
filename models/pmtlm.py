"""The Poisson mixed-topic link model (Zhu, Yan, Getoor and Moore 2013)."""

from typing import Any

import numpyro
import numpyro.distributions as dist
from numpyro import handlers

from citezoo.corpus import Corpus
from citezoo.models.pairs import PoissonLinks, link
from citezoo.models.parts import choose, emit, fitted_by, link_weight, token_plate
from citezoo.models.plsa import NO_PRIORS
from citezoo.models.priors import Priors
from citezoo.models.tables import Tables


def pmtlm(corpus: Corpus, topics: int, priors: Priors | None = None, link_share: float = 0.1) -> None:
    """Documents link as often as their mixtures overlap.

    Words arise as in PLSA. The number of links between d and e is Poisson(Σ_k θ_dk θ_ek η_k), where η_k
    is the density of links in topic k. The links carry `link_share` of the likelihood's weight.
    """
    _words_and_links(corpus, topics, priors, link_weight(corpus, link_share), propensities=None)


def pmtlm_dc(corpus: Corpus, topics: int, priors: Priors | None = None, link_share: float = 0.1) -> None:
    """PMTLM in which each document has a propensity to link.

    The rate of links between d and e is multiplied by S_d S_e, so a much-cited document need not
    have a topic of its own. This is the degree-corrected form.
    """
    weight = link_weight(corpus, link_share)
    # The prior weighs as much as one link, so a document with none may still get its first.
    with numpyro.plate("document", len(corpus)):
        propensities = numpyro.sample("propensities", dist.Gamma(weight, weight))  # S
    _words_and_links(corpus, topics, priors, weight, propensities)


def _words_and_links(
    corpus: Corpus, topics: int, priors: Priors | None, weight: float, propensities: Any
) -> None:
    with fitted_by("em"), Tables(corpus, topics, {**NO_PRIORS, **(priors or {})}) as table:
        doc_topics = table("doc_topics", "document", "topic")  # θ
        topic_words = table("topic_words", "topic", "word")  # φ
    with numpyro.plate("topic", topics):
        volumes = numpyro.sample("link_volumes", dist.Gamma(1.0, topics / len(corpus.links)))

    tokens = corpus.tokens()
    with token_plate("tokens", len(tokens)):
        topic = choose("word_topic", doc_topics, tokens.document)
        emit("words", topic_words, topic, tokens.word)

    with handlers.scale(scale=weight):
        link("links", PoissonLinks(doc_topics, volumes, propensities), corpus)
