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
from citezoo.inference.pointwise import locate, log_word_probability
from citezoo.inference.structure import Lookup


def leave_one_out(plan: Plan, sample: Tokens) -> Callable[[GibbsChain], NDArray]:
    tokens = locate(plan.structure, sample)
    positions = plan.positions(tokens)

    def log_likelihood(chain: GibbsChain) -> NDArray:
        logs = np.empty(len(sample))
        for group in plan.structure.groups:
            span = plan.spans[group.mixture.site]
            mine = (span.start <= tokens) & (tokens < span.stop)
            if mine.any():
                topics, members = chain.topics[positions[mine]], tokens[mine] - span.start
                factors = {look.table: _without(chain, look, members, topics) for look in group.lookups}
                logs[mine] = log_word_probability(factors)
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
