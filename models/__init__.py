"""The zoo: each generative story is a NumPyro function of `(corpus, topics, priors=None)`."""

from collections.abc import Callable

from citezoo.models.author_topic import author_topic
from citezoo.models.citation_influence import citation_influence
from citezoo.models.cite_lda import cite_lda
from citezoo.models.cite_plsa_lda import cite_plsa_lda
from citezoo.models.copycat import copycat
from citezoo.models.distributions import RowCategorical
from citezoo.models.lda import lda
from citezoo.models.link_lda import link_lda
from citezoo.models.link_plsa_lda import link_plsa_lda
from citezoo.models.parts import choose, emit, token_plate
from citezoo.models.phits import phits
from citezoo.models.plsa import plsa
from citezoo.models.pmtlm import pmtlm, pmtlm_dc
from citezoo.models.rtm import rtm
from citezoo.models.tables import Tables
from citezoo.models.topic_block import topic_block
from citezoo.models.topic_link_lda import topic_link_lda

Model = Callable[..., None]

MODELS: dict[str, Model] = {
    model.__name__.replace("_", "-"): model
    for model in (
        *(lda, link_lda, link_plsa_lda, cite_lda, cite_plsa_lda),
        *(plsa, phits, pmtlm, pmtlm_dc),
        *(author_topic, copycat, citation_influence),
        *(rtm, topic_link_lda, topic_block),
    )
}

__all__ = [
    "MODELS",
    "Model",
    "RowCategorical",
    "Tables",
    "author_topic",
    "choose",
    "citation_influence",
    "cite_lda",
    "cite_plsa_lda",
    "copycat",
    "emit",
    "lda",
    "link_lda",
    "link_plsa_lda",
    "phits",
    "plsa",
    "pmtlm",
    "pmtlm_dc",
    "rtm",
    "token_plate",
    "topic_block",
    "topic_link_lda",
]
