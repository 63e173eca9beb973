"""The zoo: each generative story is a NumPyro function of `(corpus, topics, priors=None)`."""

from collections.abc import Callable

from citezoo.models.cite_lda import cite_lda
from citezoo.models.cite_plsa_lda import cite_plsa_lda
from citezoo.models.distributions import RowCategorical
from citezoo.models.lda import lda
from citezoo.models.link_lda import link_lda
from citezoo.models.link_plsa_lda import link_plsa_lda
from citezoo.models.parts import choose, emit, token_plate
from citezoo.models.tables import Tables

Model = Callable[..., None]

MODELS: dict[str, Model] = {
    model.__name__.replace("_", "-"): model
    for model in (lda, link_lda, link_plsa_lda, cite_lda, cite_plsa_lda)
}

__all__ = [
    "MODELS",
    "Model",
    "RowCategorical",
    "Tables",
    "choose",
    "cite_lda",
    "cite_plsa_lda",
    "emit",
    "lda",
    "link_lda",
    "link_plsa_lda",
    "token_plate",
]
