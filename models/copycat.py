"""The copycat model (Dietz, Bickel and Scheffer 2007)."""

from citezoo.corpus import Corpus
from citezoo.corpus.checks import positive
from citezoo.models.parts import choose, emit, require_links, token_plate
from citezoo.models.priors import Priors
from citezoo.models.sources import Sources, choose_from, cited_and_citing, pick
from citezoo.models.tables import Tables


def copycat(corpus: Corpus, topics: int, priors: Priors | None = None, inheritance: float = 3.0) -> None:
    """A paper has no topics of its own: it copies them from its references.

    Cited documents arise as in LDA. Each token of a citing document picks a reference by its
    strength γ, and a topic from that reference's mixture θ. The citations are given, and their
    strengths are the result. A document that both cites and is cited stands on both sides.
    """
    require_links(corpus)
    positive("inheritance", inheritance)
    with Tables(corpus, topics, priors) as table:
        cited_topics = table("cited_topics", "document", "topic")  # θ
        topic_words = table("topic_words", "topic", "word")  # φ
    references = Sources.references(corpus, inheritance)
    strengths = references.weights("strengths")  # γ

    cited, citing = cited_and_citing(corpus)
    with token_plate("cited_tokens", len(cited)):
        topic = choose("cited_topic", cited_topics, cited.document)
        emit("cited_words", topic_words, topic, cited.word)

    with token_plate("tokens", len(citing)):
        reference = pick("word_source", references, citing.document, strengths)
        topic = choose_from("word_topic", cited_topics, reference)
        emit("words", topic_words, topic, citing.word)
