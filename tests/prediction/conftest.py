from dataclasses import replace

import pytest
from support.corpora import planted

import citezoo


@pytest.fixture(scope="package")
def corpus():
    """It has every kind of evidence."""
    made = planted(documents=80)
    titles = [f"Paper on t{row % 4}x t{row % 7}y" for row in range(len(made))]
    vocabulary = [word.replace("_0", "x").replace("_1", "y") for word in made.vocabulary]
    venues = [f"Journal {row % 3}" for row in range(len(made))]
    return replace(made, titles=tuple(titles), vocabulary=tuple(vocabulary), venues=tuple(venues))


@pytest.fixture(scope="package")
def fit(corpus):
    return citezoo.fit("cite-lda", corpus, topics=4, chains=2, warmup=30, draws=20, threads=1)


@pytest.fixture(scope="package")
def lda(corpus):
    """A posterior that has seen no link, so that it fits any split of the links."""
    return citezoo.inference.sample("lda", corpus, 4, chains=2, warmup=30, draws=10, threads=1)
