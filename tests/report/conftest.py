from dataclasses import replace

import matplotlib.pyplot as plt
import pytest
from support.corpora import planted

import citezoo

plt.switch_backend("agg")

MARKUP = ["</script><script>window.ran=1</script>", '<img src=x onerror="window.ran=1">', "<b>&amp;$\\frac{$"]


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def fit():
    """Planted topics, whose first three words, titles and ids are markup."""
    corpus = planted()
    renamed = {name: (*MARKUP, *getattr(corpus, name)[3:]) for name in ("vocabulary", "titles", "ids")}
    corpus = replace(corpus, **renamed)
    return citezoo.fit("link-lda", corpus, 4, warmup=200, draws=300, keep=["topic_words"], log_likelihood=200)


@pytest.fixture(scope="session")
def report(fit):
    return fit.report()


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")
