"""The author-topic model (Rosen-Zvi, Griffiths, Steyvers and Smyth 2004)."""

from citezoo.corpus import Corpus
from citezoo.models.authors import Authorship
from citezoo.models.parts import emit, token_plate
from citezoo.models.priors import Priors
from citezoo.models.sources import Sources, choose_from, pick
from citezoo.models.tables import Tables


def author_topic(corpus: Corpus, topics: int, priors: Priors | None = None) -> None:
    """Mixtures belong to authors, not to documents.

    Each token picks one of its document's authors at random, a topic from that author's mixture θ,
    and a word from that topic's φ. Links play no part.
    """
    authors = Authorship.of(corpus)
    with Tables(corpus, topics, priors, author=authors.names) as table:
        author_topics = table("author_topics", "author", "topic")  # θ
        topic_words = table("topic_words", "topic", "word")  # φ

    tokens = corpus.tokens()
    with token_plate("tokens", len(tokens)):
        author = pick("word_author", Sources(authors.starts, authors.rows), tokens.document)
        topic = choose_from("word_topic", author_topics, author)
        emit("words", topic_words, topic, tokens.word)
