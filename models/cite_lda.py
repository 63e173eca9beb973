"""Cite-LDA (Kataria, Mitra and Bhatia 2010)."""

from citezoo.corpus import Corpus
from citezoo.models.parts import choose, emit, require_links, token_plate
from citezoo.models.priors import Priors
from citezoo.models.tables import Tables


def cite_lda(corpus: Corpus, topics: int, priors: Priors | None = None) -> None:
    """The words around a citation share their topics with it.

    Far from any citation, words arise as in LDA. For a token in a citation's context, the author
    picks one topic from the mixture θ, and that topic gives both the word, from φ, and the cited
    document, from γ. A link with no context is a token of its own, as in Link-LDA.
    """
    require_links(corpus)
    with Tables(corpus, topics, priors) as table:
        doc_topics = table("doc_topics", "document", "topic")  # θ
        topic_words = table("topic_words", "topic", "word")  # φ
        topic_links = table("topic_links", "topic", "cited")  # γ

    contexts = corpus.contexts()
    with token_plate("tokens", len(contexts.plain)):
        topic = choose("word_topic", doc_topics, contexts.plain.document)
        emit("words", topic_words, topic, contexts.plain.word)

    with token_plate("context_tokens", len(contexts.near)):
        topic = choose("context_topic", doc_topics, contexts.near.document)
        emit("context_words", topic_words, topic, contexts.near.word)
        emit("context_links", topic_links, topic, contexts.cited)

    citing, cited = contexts.bare_links.T
    with token_plate("citations", len(cited)):
        topic = choose("link_topic", doc_topics, citing)
        emit("links", topic_links, topic, cited)
