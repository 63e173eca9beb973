"""Cite-PLSA-LDA (Kataria, Mitra and Bhatia 2010)."""

from citezoo.corpus import Corpus
from citezoo.models.parts import choose, emit, on_citing_side, require_links, token_plate
from citezoo.models.priors import Priors
from citezoo.models.tables import Tables


def cite_plsa_lda(corpus: Corpus, topics: int, priors: Priors | None = None) -> None:
    """A cited document is described twice: by its own words, and by the words of those who cite it.

    The cited documents form one pool. Each of its tokens picks a topic from the pool's mixture π,
    and that topic gives both the word, from φ, and the document it lands in, from γ. The citing
    documents follow Cite-LDA with the same φ and γ. A document that does both stands on both sides.
    """
    require_links(corpus)
    with Tables(corpus, topics, priors) as table:
        doc_topics = table("doc_topics", "document", "topic")  # θ
        pool_topics = table("pool_topics", None, "topic")  # π
        topic_words = table("topic_words", "topic", "word")  # φ
        topic_links = table("topic_links", "topic", "cited")  # γ

    pool = corpus.cited_tokens()
    with token_plate("pool_tokens", len(pool)):
        topic = choose("pool_topic", pool_topics, 0)
        emit("pool_words", topic_words, topic, pool.word)
        emit("pool_documents", topic_links, topic, pool.document)

    contexts = corpus.contexts()
    plain = on_citing_side(corpus, contexts.plain)
    with token_plate("tokens", len(plain)):
        topic = choose("word_topic", doc_topics, plain.document)
        emit("words", topic_words, topic, plain.word)

    with token_plate("context_tokens", len(contexts.near)):
        topic = choose("context_topic", doc_topics, contexts.near.document)
        emit("context_words", topic_words, topic, contexts.near.word)
        emit("context_links", topic_links, topic, contexts.cited)

    citing, cited = contexts.bare_links.T
    with token_plate("citations", len(cited)):
        topic = choose("link_topic", doc_topics, citing)
        emit("links", topic_links, topic, cited)
