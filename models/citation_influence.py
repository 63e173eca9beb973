"""The citation influence model (Dietz, Bickel and Scheffer 2007)."""

from citezoo.corpus import Corpus
from citezoo.corpus.checks import positive
from citezoo.models.parts import choose, emit, require_links, token_plate
from citezoo.models.priors import Priors
from citezoo.models.sources import Sources, choose_from, cited_and_citing, pick
from citezoo.models.tables import Tables


def citation_influence(
    corpus: Corpus,
    topics: int,
    priors: Priors | None = None,
    inheritance: float = 3.0,
    innovation: float = 0.1,
) -> None:
    """A paper inherits some topics from its references, and brings the rest itself.

    Cited documents arise as in LDA. Each token of a citing document flips that document's coin,
    whose bias is Beta(`inheritance`, `innovation`). It then takes its topic from the mixture θ of a
    reference picked by its strength γ, or else from the document's own mixture ψ.
    """
    require_links(corpus)
    positive("inheritance", inheritance)
    positive("innovation", innovation)
    with Tables(corpus, topics, priors) as table:
        cited_topics = table("cited_topics", "document", "topic")  # θ
        own_topics = table("own_topics", "document", "topic")  # ψ
        topic_words = table("topic_words", "topic", "word")  # φ
    # The coin and the choice of a reference are one choice, with the paper itself as one more source.
    sources = Sources.references(corpus, inheritance, innovation)
    strengths = sources.weights("strengths")  # γ

    cited, citing = cited_and_citing(corpus)
    with token_plate("cited_tokens", len(cited)):
        topic = choose("cited_topic", cited_topics, cited.document)
        emit("cited_words", topic_words, topic, cited.word)

    with token_plate("tokens", len(citing)):
        source = pick("word_source", sources, citing.document, strengths)
        topic = choose_from("word_topic", cited_topics, source, own=own_topics)
        emit("words", topic_words, topic, citing.word)
