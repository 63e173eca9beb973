"""The fits of the ACL Anthology Network that the reproduction of Tanner and Charniak (2015) rests on."""

from collections.abc import Iterator

import citezoo
from benchmarks.data import WORK

TOPICS = 125
# In the authors' public code α starts with a sum of 100, and MALLET then learns one for each topic.
ALPHAS = {"fixed": 100 / TOPICS, "learned": citezoo.priors.SampledDirichlet(per_topic=True)}
STAGE, DRAWS = 100, 20


def stages(model: str, corpus: citezoo.Corpus, sweeps: int, alpha: str) -> Iterator[citezoo.Fit]:
    """One chain after every `STAGE` sweeps up to `sweeps`. Later calls reopen the saved stages."""
    folder = WORK / "fits" / f"tanner-{model}-{alpha}-{corpus.fingerprint[:12]}"
    priors = {"doc_topics": ALPHAS[alpha], "topic_words": 0.01}
    schedule = {"warmup": STAGE - DRAWS, "draws": DRAWS, "threads": 1}
    fit = citezoo.fit(model, corpus, TOPICS, priors=priors, chains=1, out=folder / str(STAGE), **schedule)
    yield fit
    for done in range(2 * STAGE, sweeps + 1, STAGE):
        if not (saved := folder / str(done)).exists():
            fit.extend(**schedule).save(saved)
        fit = citezoo.Fit.load(saved)
        yield fit
