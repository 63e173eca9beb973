"""Latent Dirichlet allocation (Blei, Ng and Jordan 2003)."""

from citezoo.corpus import Corpus
from citezoo.models.parts import choose, emit, token_plate
from citezoo.models.priors import Priors
from citezoo.models.tables import Tables


def lda(corpus: Corpus, topics: int, priors: Priors | None = None) -> None:
    """A document is a mixture of topics, and a topic is a distribution over words.

    For each token, the author picks a topic from the document's mixture θ, then a word from that
    topic's φ. Links play no part.
    """
    with Tables(corpus, topics, priors) as table:
        doc_topics = table("doc_topics", "document", "topic")  # θ
        topic_words = table("topic_words", "topic", "word")  # φ

    tokens = corpus.tokens()
    with token_plate("tokens", len(tokens)):
        topic = choose("word_topic", doc_topics, tokens.document)
        emit("words", topic_words, topic, tokens.word)
