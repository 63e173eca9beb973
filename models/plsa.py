"""Probabilistic latent semantic analysis (Hofmann 1999)."""

from citezoo.corpus import Corpus
from citezoo.models.lda import lda
from citezoo.models.parts import fitted_by
from citezoo.models.priors import Priors

# EM adds a concentration to every count. This one only keeps probabilities away from zero.
VANISHING = 1e-3
NO_PRIORS: Priors = {"doc_topics": VANISHING, "topic_words": VANISHING}


def plsa(corpus: Corpus, topics: int, priors: Priors | None = None) -> None:
    """LDA's story with no priors: the mixtures and the topics are those that make the words likeliest.

    EM finds them. A declared prior turns maximum likelihood into a MAP estimate.
    """
    with fitted_by("em"):
        lda(corpus, topics, {**NO_PRIORS, **(priors or {})})
