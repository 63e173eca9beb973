"""Link-PLSA-LDA (Nallapati, Ahmed, Xing and Cohen 2008)."""

from citezoo.corpus import Corpus
from citezoo.models.parts import choose, emit, on_citing_side, require_links, token_plate
from citezoo.models.priors import Priors
from citezoo.models.tables import Tables


def link_plsa_lda(corpus: Corpus, topics: int, priors: Priors | None = None) -> None:
    """Link-LDA in which a cited document's own words say which topics cite it.

    The cited documents form one pool. Each of its tokens picks a topic from the pool's mixture π,
    and that topic gives both the word, from φ, and the document it lands in, from γ. The citing
    documents follow Link-LDA with the same φ and γ. A document that does both stands on both sides.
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

    tokens = on_citing_side(corpus, corpus.tokens())
    with token_plate("tokens", len(tokens)):
        topic = choose("word_topic", doc_topics, tokens.document)
        emit("words", topic_words, topic, tokens.word)

    citing, cited = corpus.links.T
    with token_plate("citations", len(cited)):
        topic = choose("link_topic", doc_topics, citing)
        emit("links", topic_links, topic, cited)
