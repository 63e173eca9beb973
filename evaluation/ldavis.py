"""A posterior's topics for pyLDAvis."""

from typing import Any

import numpy as np

from citezoo.inference import DOC_TOPICS, TOPIC_WORDS, Posterior

try:
    import pyLDAvis
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("This export needs pyLDAvis: pip install pyldavis") from error


class PreparedTopics(pyLDAvis.PreparedData):
    def to_json(self) -> str:
        """pyLDAvis pastes this into a script, which a word such as `</script>` would end."""
        return super().to_json().replace("<", r"\u003c")


def to_pyldavis(posterior: Posterior, **options: Any) -> PreparedTopics:
    """What `pyLDAvis.display` and `save_html` take, with the fit's own topic numbers."""
    if posterior.topics < 2:
        raise ValueError("pyLDAvis maps the distances between topics, so it needs at least two.")
    corpus = posterior.corpus
    words, mixtures = (
        table / table.sum(axis=1, keepdims=True)
        for table in (posterior.table(TOPIC_WORDS).T.astype(float), posterior.table(DOC_TOPICS).astype(float))
    )
    frequencies = np.bincount(corpus.words, minlength=len(corpus.vocabulary))
    # pyLDAvis takes logarithms, and EM leaves zeros.
    words = np.maximum(words, 1e-30)
    options = {"n_jobs": 1, "sort_topics": False, "start_index": 0} | options
    prepared = pyLDAvis.prepare(
        words, mixtures, corpus.lengths, list(corpus.vocabulary), frequencies, **options
    )
    # Its script takes this column as a position that counts from one, whatever the topics are called.
    prepared.token_table["Topic"] += 1 - options["start_index"]
    # The eigenvectors of its default map are real, but rounding can make their type complex.
    prepared.topic_coordinates[["x", "y"]] = prepared.topic_coordinates[["x", "y"]].to_numpy().real
    return PreparedTopics(*prepared)
