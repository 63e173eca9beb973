from dataclasses import replace

import numpy as np
import numpyro.distributions as dist
import pytest
from support.corpora import planted

from citezoo import priors


@pytest.fixture(scope="session")
def corpus():
    """Three planted topics. Each has a venue of its own, "V0" to "V2"."""
    corpus = planted(topics=3, documents=45, length=30)
    return replace(corpus, venues=tuple(f"V{label}" for label in corpus.labels))


FAMILIES = {
    "array": np.array([0.2, 0.3, 0.4]),
    "sampled": priors.SampledDirichlet(per_topic=True),
    "seeded": priors.Seeded({2: ["d0", "d3"]}),
    "sticks": priors.StickBreaking(),
    "regression": priors.DirichletRegression("venue", metadata={"rank": {"d0": 1, "d1": 2.5}}),
    "logistic": priors.LogisticNormal("year"),
    "numpyro": dist.TransformedDistribution(
        dist.Normal(np.zeros(2), 2).to_event(1), dist.transforms.StickBreakingTransform()
    ),
}


@pytest.fixture(params=FAMILIES)
def prior(request):
    """One prior of each family, for the `doc_topics` of `corpus`."""
    return FAMILIES[request.param]
