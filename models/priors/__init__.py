"""Priors, as plain data. `priors={"doc_topics": LogisticNormal()}` swaps one, and the model stays as it is.

>>> SampledDirichlet() == as_prior({"family": "sampled-dirichlet"})
True
"""

from citezoo.models.priors.base import DEFAULT_PRIORS, FAMILIES, OTHER_TABLES, Layout, NewDocuments, Prior
from citezoo.models.priors.custom import Custom
from citezoo.models.priors.declared import (
    Priors,
    as_prior,
    checked_priors,
    priors_from_plain,
    priors_to_plain,
    read_priors,
)
from citezoo.models.priors.dirichlet import Dirichlet
from citezoo.models.priors.dirichlet_regression import DirichletRegression
from citezoo.models.priors.logistic_normal import LogisticNormal
from citezoo.models.priors.sampled_dirichlet import SampledDirichlet
from citezoo.models.priors.seeded import Seeded
from citezoo.models.priors.stick_breaking import StickBreaking

__all__ = [
    "DEFAULT_PRIORS",
    "FAMILIES",
    "OTHER_TABLES",
    "Custom",
    "Dirichlet",
    "DirichletRegression",
    "Layout",
    "LogisticNormal",
    "NewDocuments",
    "Prior",
    "Priors",
    "SampledDirichlet",
    "Seeded",
    "StickBreaking",
    "as_prior",
    "checked_priors",
    "priors_from_plain",
    "priors_to_plain",
    "read_priors",
]
