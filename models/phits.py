"""PHITS with PLSA (Cohn and Hofmann 2001)."""

from numpyro import handlers

from citezoo.corpus import Corpus
from citezoo.models.parts import choose, emit, fitted_by, link_weight, token_plate
from citezoo.models.plsa import NO_PRIORS, VANISHING
from citezoo.models.priors import Priors
from citezoo.models.tables import Tables


def phits(corpus: Corpus, topics: int, priors: Priors | None = None, link_share: float = 0.1) -> None:
    """PLSA over words and citations at once, with a weight that sets one against the other.

    Words and citations take their topics from one mixture θ, as in Link-LDA. EM maximises a
    likelihood in which the citations, however few, carry `link_share` of the weight.
    """
    weight = link_weight(corpus, link_share)
    priors = {**NO_PRIORS, "topic_links": VANISHING, **(priors or {})}
    with fitted_by("em"), Tables(corpus, topics, priors) as table:
        doc_topics = table("doc_topics", "document", "topic")  # θ
        topic_words = table("topic_words", "topic", "word")  # φ
        topic_links = table("topic_links", "topic", "cited")  # γ

    tokens = corpus.tokens()
    with token_plate("tokens", len(tokens)):
        topic = choose("word_topic", doc_topics, tokens.document)
        emit("words", topic_words, topic, tokens.word)

    citing, cited = corpus.links.T
    with token_plate("citations", len(cited)), handlers.scale(scale=weight):
        topic = choose("link_topic", doc_topics, citing)
        emit("links", topic_links, topic, cited)
