"""The words on which models are compared."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Corpus, Tokens
from citezoo.inference.engine import Chain
from citezoo.inference.structure import DOC_TOPICS, TOPIC_WORDS, Arrays, Lookup, Structure
from citezoo.models.parts import citing_side


def shared_sample(corpus: Corpus, size: int) -> Tokens:
    """Up to `size` tokens of the citing side, the same for every model of this corpus.

    They come from documents that nothing cites, if there are any. The PLSA variants see a cited
    document twice, so leaving out one of its words would leave a copy in.
    """
    lengths = corpus.lengths * (corpus.citation_counts == 0)
    if not lengths.any():
        lengths = corpus.lengths * citing_side(corpus)
    ends = np.cumsum(lengths)
    chosen = np.sort(np.random.default_rng(0).choice(ends[-1], min(size, ends[-1]), replace=False))
    document = np.searchsorted(ends, chosen, side="right")
    return Tokens(
        document.astype(np.int32), corpus.words[corpus.offsets[document + 1] - (ends[document] - chosen)]
    )


def locate(structure: Structure, sample: Tokens) -> NDArray:
    """A token of the model for each of the sample. Those with one document and word are interchangeable."""
    words = structure.tables[TOPIC_WORDS].items
    wanted = sample.document.astype(np.int64) * words + sample.word
    keys, tokens = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    starts = np.cumsum([0, *map(len, structure.groups)])
    for group, start in zip(structure.groups, starts, strict=False):
        document, word = group.items(DOC_TOPICS), group.items(TOPIC_WORDS)
        if document is not None and word is not None:
            near = np.flatnonzero(np.isin(document, sample.document))
            keys.append(document[near].astype(np.int64) * words + word[near])
            tokens.append(near + start)
    key, token = np.concatenate(keys), np.concatenate(tokens)
    by_key = np.argsort(key, kind="stable")
    first, last = (np.searchsorted(key[by_key], wanted, side) for side in ("left", "right"))
    if np.any(first == last):
        raise ValueError(
            "Pointwise log-likelihood needs a model that draws each word from its document's mixture."
        )
    return token[by_key[np.random.default_rng(0).integers(first, last)]]


def _table_rows(chain: Chain, group: int, lookup: Lookup, members: NDArray) -> NDArray:
    return chain.table(lookup.table, lookup.item[members])


def word_given_rest(
    structure: Structure, sample: Tokens, factor: Callable = _table_rows
) -> Callable[[Chain], NDArray]:
    """Each word's log probability given a chain's tables and whatever else its token emits.

    `factor` reads one table for some members of a group, as tokens × topics.
    """
    is_sampled = np.zeros(structure.tokens, bool)
    tokens = locate(structure, sample)
    is_sampled[tokens] = True
    members = [np.flatnonzero(mask) for mask in structure.by_site(is_sampled).values()]
    places = np.unique(tokens, return_inverse=True)[1]

    def log_likelihood(chain: Chain) -> NDArray:
        logs = []
        for number, (group, mine) in enumerate(zip(structure.groups, members, strict=True)):
            if len(mine):
                factors = {look.table: factor(chain, number, look, mine) for look in group.lookups}
                logs.append(log_word_probability(factors))
        return np.concatenate(logs)[places]

    return log_likelihood


def log_word_probability(factors: Arrays) -> NDArray:
    """From each table's factor, as tokens × topics, with the topic summed out."""
    rest = np.prod([factor for name, factor in factors.items() if name != TOPIC_WORDS], axis=0)
    return np.log((factors[TOPIC_WORDS] * rest).sum(axis=1) / rest.sum(axis=1))
