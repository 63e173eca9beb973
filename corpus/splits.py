"""Seeded splits into a training corpus and test cases.

Nothing of a hidden link is left on the training side or in a query: markers were cut when the text was
read, and the link's mentions go with it. Where documents are held out, the vocabulary is the training side's.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from citezoo.corpus.corpus import Corpus
from citezoo.corpus.query import Query, translate


@dataclass(frozen=True, eq=False)
class Case:
    """A query, and the answers that a model must not see. Rows are those of the training corpus."""

    query: Query
    truth: NDArray[np.int32]
    """The rows of its hidden links, sorted. A held-out document may have none."""
    mentions: NDArray[np.int32]
    """The (cited row, position in `query.words`) of each hidden mention."""


@dataclass(frozen=True, eq=False)
class Split:
    train: Corpus
    cases: tuple[Case, ...]

    @property
    def linked_cases(self) -> tuple[Case, ...]:
        """The cases that have a link to find."""
        return tuple(case for case in self.cases if len(case.truth))

    def __repr__(self) -> str:
        hidden = sum(len(case.truth) for case in self.cases)
        return (
            f"Split({len(self.train):,} documents and {len(self.train.links):,} links to train on; "
            f"{len(self.cases):,} cases with {hidden:,} hidden links)"
        )


def hide_links(corpus: Corpus, share: float = 0.2, *, seed: int = 0, whole_documents: bool = False) -> Split:
    """Hide a share of the links, or all links of a share of the citing documents. Every text stays.

    Where every link runs both ways, as in an undirected graph, both go together: one gives the other away.
    """
    pairs, pair_of_link = np.unique(np.sort(corpus.links, axis=1), axis=0, return_inverse=True)
    is_undirected = 2 * len(pairs) == len(corpus.links)
    if whole_documents:
        citers = np.unique(corpus.links[:, 0])
        is_chosen = np.isin(corpus.links, citers[_sample(len(citers), share, seed, "citing documents")])
        hidden = is_chosen.any(axis=1) if is_undirected else is_chosen[:, 0]
    elif is_undirected:
        hidden = _sample(len(pairs), share, seed, "links")[pair_of_link.ravel()]
    else:
        hidden = _sample(len(corpus.links), share, seed, "links")
    return split_links(corpus, hidden)


def split_links(corpus: Corpus, hidden: ArrayLike) -> Split:
    """Hide the links where `hidden` is True. Each query is a row of the training corpus."""
    train = corpus.without_links(hidden)
    cases = []
    for row in np.unique(corpus.links[np.asarray(hidden, bool), 0]):
        whole, query = corpus.query(row), train.query(row)
        truth = np.setdiff1d(whole.cites, query.cites)
        cases.append(Case(query, truth, whole.mentions[np.isin(whole.mentions[:, 0], truth)]))
    return Split(train, tuple(cases))


def hold_out(corpus: Corpus, share: float = 0.3, *, seed: int = 0) -> Split:
    """Hold out a share of the documents. Other seeds give the repeats."""
    return split_documents(corpus, _sample(len(corpus), share, seed, "documents"))


def k_fold(corpus: Corpus, folds: int = 5, *, seed: int = 0) -> Iterator[Split]:
    """Hold out every document once. The splits are made one at a time."""
    if not 2 <= folds <= len(corpus):
        raise ValueError(f"folds should lie between 2 and the {len(corpus)} documents, not {folds}")
    fold = np.random.default_rng(seed).permutation(len(corpus)) % folds
    return (split_documents(corpus, fold == each) for each in range(folds))


def by_time(corpus: Corpus, share: float = 0.3, *, year: int | None = None) -> Split:
    """Hold out the documents of `year` and later, by default the year that comes closest to `share` of them.

    A document with no year might be from the future, so it is on neither side.
    """
    years = np.array(corpus.years, float)
    dated = np.sort(years[~np.isnan(years)])
    candidates = np.unique(dated)[1:]
    if not len(candidates):
        raise ValueError("a split by time needs documents from at least two different years")
    if year is None:
        _check_share(share)
        later = 1 - np.searchsorted(dated, candidates) / len(dated)
        year = int(candidates[np.argmin(np.abs(later - share))])
    if not dated[0] < year <= dated[-1]:
        raise ValueError(f"year should lie between {dated[0] + 1:.0f} and {dated[-1]:.0f}, not {year}")
    return _split_rows(corpus, np.flatnonzero(years < year), np.flatnonzero(years >= year))


def split_documents(corpus: Corpus, held_out: ArrayLike) -> Split:
    """Hold out the documents where `held_out` is True. Each query is a new draft that cites nothing yet."""
    mask = np.asarray(held_out)
    if mask.dtype != bool or mask.shape != (len(corpus),):
        raise ValueError(f"give True or False for each of the {len(corpus)} documents")
    return _split_rows(corpus, np.flatnonzero(~mask), np.flatnonzero(mask))


def _split_rows(corpus: Corpus, train_rows: NDArray, test_rows: NDArray) -> Split:
    train = corpus.subset(train_rows)
    word_ids = train.word_ids(corpus.vocabulary)
    new_row = np.full(len(corpus), -1, np.int32)
    new_row[train_rows] = np.arange(len(train_rows))
    cases = []
    for row in test_rows:
        whole = translate(corpus.query(row), corpus.vocabulary, word_ids)
        truth = new_row[whole.cites]
        mentions = np.column_stack([new_row[whole.mentions[:, 0]], whole.mentions[:, 1]])
        query = replace(whole, row=None, cites=np.empty(0, np.int32), mentions=np.empty((0, 2), np.int32))
        cases.append(Case(query, truth[truth >= 0], mentions[mentions[:, 0] >= 0]))
    return Split(train, tuple(cases))


def _sample(count: int, share: float, seed: int, what: str) -> NDArray[np.bool_]:
    """A mask of about `share` of `count` things, with at least one on each side."""
    _check_share(share)
    if count < 2:
        raise ValueError(f"a split needs at least two {what}, but the corpus has {count}")
    return np.random.default_rng(seed).permutation(count) < np.clip(round(share * count), 1, count - 1)


def _check_share(share: float) -> None:
    if not 0 < share < 1:
        raise ValueError(f"share should lie between 0 and 1, not {share}")
