"""Link-LDA (Erosheva, Fienberg and Lafferty 2004)."""

from citezoo.corpus import Corpus
from citezoo.models.parts import choose, emit, require_links, token_plate
from citezoo.models.priors import Priors
from citezoo.models.tables import Tables


def link_lda(corpus: Corpus, topics: int, priors: Priors | None = None) -> None:
    """LDA in which a citation is one more kind of token.

    Words arise as in LDA. For each citation, the author picks a topic from the same mixture θ,
    then a document to cite from that topic's γ. Where the citation stands does not matter.
    """
    require_links(corpus)
    with Tables(corpus, topics, priors) as table:
        doc_topics = table("doc_topics", "document", "topic")  # θ
        topic_words = table("topic_words", "topic", "word")  # φ
        topic_links = table("topic_links", "topic", "cited")  # γ

    tokens = corpus.tokens()
    with token_plate("tokens", len(tokens)):
        topic = choose("word_topic", doc_topics, tokens.document)
        emit("words", topic_words, topic, tokens.word)

    citing, cited = corpus.links.T
    with token_plate("citations", len(cited)):
        topic = choose("link_topic", doc_topics, citing)
        emit("links", topic_links, topic, cited)
