"""Topic-Link-LDA (Liu, Niculescu-Mizil and Gryc 2009)."""

import numpy as np
import numpyro
import numpyro.distributions as dist

from citezoo.corpus import Corpus
from citezoo.corpus.checks import whole_number
from citezoo.models.authors import Authorship
from citezoo.models.pairs import LogisticLinks, NonLinks, link
from citezoo.models.parts import choose, emit, require_links, token_plate
from citezoo.models.priors import Priors
from citezoo.models.tables import Tables


def topic_link_lda(
    corpus: Corpus, topics: int, priors: Priors | None = None, communities: int = 10, non_links: float = 10
) -> None:
    """Documents link because they share topics, or because their authors share a community.

    Words arise as in LDA, and each author has a mixture μ of communities. The log odds of a link are
    τ₀ θ_d·θ_e + τ₁ μ_a·μ_b + τ₂, where a and b are the first authors. For each link, a sample of
    `non_links` unlinked pairs stands for all the others.
    """
    require_links(corpus)
    whole_number("communities", communities, 1)
    authors = Authorship.of(corpus)
    with Tables(corpus, topics, priors, author=authors.names, community=communities) as table:
        doc_topics = table("doc_topics", "document", "topic")  # θ
        topic_words = table("topic_words", "topic", "word")  # φ
        author_communities = table("author_communities", "author", "community")  # μ
    with numpyro.plate("link_term", 3):
        weights = numpyro.sample("link_weights", dist.Normal(0.0, 5.0))  # τ

    tokens = corpus.tokens()
    with token_plate("tokens", len(tokens)):
        topic = choose("word_topic", doc_topics, tokens.document)
        emit("words", topic_words, topic, tokens.word)

    tables, rows = (doc_topics, author_communities), (np.arange(len(corpus)), authors.first)
    link("links", LogisticLinks(tables, rows, weights, NonLinks(corpus, non_links)), corpus)
