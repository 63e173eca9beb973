"""The relational topic model (Chang and Blei 2009)."""

from math import inf

import numpyro
import numpyro.distributions as dist

from citezoo.corpus import Corpus
from citezoo.models.pairs import ExponentialLinks, link, pairs_among
from citezoo.models.parts import choose, emit, require_between, require_links, token_plate
from citezoo.models.priors import Priors
from citezoo.models.tables import Tables


def rtm(corpus: Corpus, topics: int, priors: Priors | None = None, non_links: float | None = None) -> None:
    """Two documents are likelier to link the more their tokens share topics.

    Words arise as in LDA. A link has probability exp(η·(z̄_d ∘ z̄_e) + ν), where z̄ is a document's
    share of tokens in each topic. Only links are observed, so `non_links` imagined pairs of average
    documents with no link keep η finite. By default there are as many as the corpus has pairs.
    """
    require_links(corpus)
    non_links = pairs_among(len(corpus)) if non_links is None else non_links
    require_between(0, inf, non_links=non_links)
    with Tables(corpus, topics, priors) as table:
        doc_topics = table("doc_topics", "document", "topic")  # θ
        topic_words = table("topic_words", "topic", "word")  # φ
    # Two average documents meet in one given topic 1/K² of the time, so the imagined pairs are Beta priors.
    with numpyro.plate("topic", topics):
        within = numpyro.sample("link_within", dist.Beta(1.0, 1 + non_links / topics**2))  # exp(η + ν)
    between = numpyro.sample("link_between", dist.Beta(1.0, 1 + non_links * (1 - 1 / topics)))  # exp(ν)

    tokens = corpus.tokens()
    with token_plate("tokens", len(tokens)):
        topic = choose("word_topic", doc_topics, tokens.document)
        emit("words", topic_words, topic, tokens.word)

    link("links", ExponentialLinks(topic, tokens.document, within, between), corpus)
