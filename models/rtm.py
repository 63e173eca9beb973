"""The relational topic model (Chang and Blei 2009)."""

import numpyro
from numpyro import handlers

from citezoo.corpus import Corpus
from citezoo.corpus.checks import positive
from citezoo.models.pairs import ExponentialLinks, NonLinks, density_prior, link
from citezoo.models.parts import choose, emit, require_links, token_plate
from citezoo.models.priors import Priors
from citezoo.models.tables import Tables


def rtm(
    corpus: Corpus, topics: int, priors: Priors | None = None, non_links: float = 10, link_weight: float = 1
) -> None:
    """Two documents are likelier to link the more their tokens share topics.

    Words arise as in LDA. A link has probability exp(η·(z̄_d ∘ z̄_e) + ν), where z̄ is a document's
    share of tokens in each topic. For each link, a sample of `non_links` unlinked pairs stands for
    all the others, and keeps η finite. Every pair counts `link_weight` times.
    """
    require_links(corpus)
    positive("link_weight", link_weight)
    with Tables(corpus, topics, priors) as table:
        doc_topics = table("doc_topics", "document", "topic")  # θ
        topic_words = table("topic_words", "topic", "word")  # φ
    with numpyro.plate("topic", topics):
        within = numpyro.sample("link_within", density_prior(corpus))  # exp(η + ν)
    between = numpyro.sample("link_between", density_prior(corpus))  # exp(ν)

    tokens = corpus.tokens()
    with token_plate("tokens", len(tokens)):
        topic = choose("word_topic", doc_topics, tokens.document)
        emit("words", topic_words, topic, tokens.word)

    with handlers.scale(scale=link_weight):
        link(
            "links",
            ExponentialLinks(topic, tokens.document, within, between, NonLinks(corpus, non_links)),
            corpus,
        )
