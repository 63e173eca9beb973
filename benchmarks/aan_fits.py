"""The two splits of the ACL Anthology Network, and the fits that the benchmarks share.

`python -m benchmarks.aan_fits` makes both fits, which later calls reopen.
"""

import citezoo
from benchmarks.data import cached_fit, corpus
from citezoo.corpus.splits import Split, by_time, hide_links

TOPICS, TEST_YEAR = 125, 2011
PRIORS = {"doc_topics": 0.1, "topic_words": 0.01, "topic_links": 0.01}
SCHEDULE = {"chains": 2, "warmup": 150, "draws": 50}
SHORT_SCHEDULE = {"chains": 1, "warmup": 80, "draws": 20}


def hidden_links() -> Split:
    """A tenth of the links is hidden."""
    return hide_links(corpus("aan"), 0.1, seed=0)


def next_year() -> Split:
    """The papers of `TEST_YEAR` are new drafts, and only earlier ones are known."""
    split = by_time(corpus("aan"), year=TEST_YEAR)
    return Split(split.train, tuple(case for case in split.cases if case.query.year == TEST_YEAR))


def fit(split: Split) -> citezoo.Fit:
    """Cite-LDA on the training side. The split by time gets the short schedule."""
    schedule = SHORT_SCHEDULE if split.cases[0].query.row is None else SCHEDULE
    return cached_fit("cite-lda", split.train, TOPICS, priors=PRIORS, threads=1, **schedule)


if __name__ == "__main__":
    for make in (hidden_links, next_year):
        print(fit(make()), flush=True)
