"""Pointwise log-likelihood for a collapsed chain.

With the tables integrated out, a word's likelihood is its probability given the topics of all other
tokens. Its inverse is the right importance ratio for `loo`, and it has no heavy tail at rare words.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Tokens
from citezoo.inference.gibbs.chain import GibbsChain
from citezoo.inference.gibbs.plan import Plan
from citezoo.inference.structure import DOC_TOPICS, TOPIC_WORDS, Lookup


def leave_one_out(plan: Plan, sample: Tokens) -> Callable[[GibbsChain], NDArray]:
    tokens = _locate(plan, sample)
    positions = plan.positions(tokens)

    def log_likelihood(chain: GibbsChain) -> NDArray:
        logs = np.empty(len(sample))
        for group in plan.structure.groups:
            span = plan.spans[group.mixture.site]
            mine = (span.start <= tokens) & (tokens < span.stop)
            if mine.any():
                topics, members = chain.topics[positions[mine]], tokens[mine] - span.start
                factors = {look.table: _without(chain, look, members, topics) for look in group.lookups}
                word, rest = factors.pop(TOPIC_WORDS), np.prod(list(factors.values()), axis=0)
                logs[mine] = np.log((word * rest).sum(axis=1) / rest.sum(axis=1))
        return logs

    return log_likelihood


def _without(chain: GibbsChain, lookup: Lookup, members: NDArray, topics: NDArray) -> NDArray:
    """One table's factor in each token's conditional, with that token's own count taken out."""
    name, items, tables = lookup.table, lookup.item[members], chain.tables
    if name in chain.plan.held:
        return tables.mean(name, items).astype(np.float64)
    own = topics[:, None] == np.arange(tables.size)
    prior = np.broadcast_to(tables.concentrations[name], (tables.specs[name].items, tables.size))[items]
    factor = np.rint(tables.cells(name, items) - prior) - own + prior
    return factor if tables.specs[name].is_mixture else factor / (tables.totals(name) - own)


def _locate(plan: Plan, sample: Tokens) -> NDArray:
    """A token of the model for each of the sample. Those with one document and word are interchangeable."""
    words = plan.structure.tables[TOPIC_WORDS].items
    wanted = sample.document.astype(np.int64) * words + sample.word
    keys, tokens = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for group in plan.structure.groups:
        document, word = group.items(DOC_TOPICS), group.items(TOPIC_WORDS)
        if document is not None and word is not None:
            near = np.flatnonzero(np.isin(document, sample.document))
            keys.append(document[near].astype(np.int64) * words + word[near])
            tokens.append(near + plan.spans[group.mixture.site].start)
    key, token = np.concatenate(keys), np.concatenate(tokens)
    by_key = np.argsort(key, kind="stable")
    first, last = (np.searchsorted(key[by_key], wanted, side) for side in ("left", "right"))
    if np.any(first == last):
        raise ValueError(
            "Pointwise log-likelihood needs a model that draws each word from its document's mixture."
        )
    return token[by_key[np.random.default_rng(0).integers(first, last)]]
