"""The Gibbs engine: a plan for the sweep, and updates for the priors that need them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Tokens
from citezoo.inference.engine import Method
from citezoo.inference.gibbs.batches import gather
from citezoo.inference.gibbs.chain import GibbsChain, generator
from citezoo.inference.gibbs.leave_one_out import leave_one_out
from citezoo.inference.gibbs.plan import Plan
from citezoo.inference.gibbs.repair import can_repair
from citezoo.inference.gibbs.tables import CELL_LIMIT, SMALLEST_WEIGHT
from citezoo.inference.seeding import steer
from citezoo.inference.structure import DOC_TOPICS, TOPIC_LINKS, Arrays, Structure
from citezoo.inference.updates import Update, choose_updates

MAX_TOPICS, MAX_TOKENS = 2**16 - 1, 2**31 - 1


class Gibbs:
    """Collapsed Gibbs sampling of every token's topic.

    `threads` sweep one chain together. `citing_sweeps` is how often the citing documents are swept
    for each sweep of the pool of cited ones, as in Kataria's Algorithm 3.
    """

    method: Method = "mcmc"

    def __init__(self, structure: Structure, threads: int = 1, *, citing_sweeps: int = 1) -> None:
        structure.require_plain()
        check_limits(structure)
        if min(threads, citing_sweeps) < 1:
            raise ValueError("`threads` and `citing_sweeps` must be at least 1.")
        self.structure, self.threads = structure, threads
        self.updates = self.choose_updates()
        self.dims = {name: dims for update in self.updates for name, dims in update.dims.items()}
        held = frozenset(name for update in self.updates for name, is_held in update.held.items() if is_held)
        self.plan = self.lay_out(held, citing_sweeps)
        # A held table, or a subclass's own state, would not follow the tokens that a repair moves.
        self.repairs = type(self) is Gibbs and not held and can_repair(structure)

    def choose_updates(self) -> list[Update]:
        return choose_updates(self.structure)

    def lay_out(self, held: frozenset[str], citing_sweeps: int) -> Plan:
        return Plan(self.structure, held, self.threads, citing_sweeps)

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> GibbsChain:
        parameters = dict(state or first_state(self.structure, self.updates, key))
        assignments = parameters.pop("assignments")
        if assignments.shape != self.plan.order.shape:
            raise ValueError("The chain's state belongs to another corpus or model.")
        return self.chain(key, gather(assignments, self.plan.order), parameters)

    def chain(self, key: NDArray[np.uint32], topics: NDArray, parameters: Arrays) -> GibbsChain:
        """`topics` is in the order of the plan."""
        return GibbsChain(self, key, topics, parameters)

    def assignments(self, topics: NDArray) -> Arrays:
        """Sort topics that are in the order of the plan into the model's sites."""
        return self.structure.by_site(self.plan.in_model_order(topics))

    def pointwise(self, sample: Tokens) -> Callable[[GibbsChain], NDArray]:
        return leave_one_out(self.plan, sample)

    @cached_property
    def link_tokens(self) -> tuple[NDArray, NDArray, int] | None:
        """Where the tokens that cite stand in the plan, the link of each, and the number of links."""
        found = link_tokens(self.plan.structure)
        return found and (self.plan.positions(found[0]), *found[1:])


def link_tokens(structure: Structure) -> tuple[NDArray, NDArray, int] | None:
    """The tokens that cite, counting group after group, the link of each, and the number of links."""
    corpus, tokens, links, start = structure.corpus, [], [], 0
    for group in structure.groups:
        citing, cited = group.items(DOC_TOPICS), group.items(TOPIC_LINKS)
        if corpus and citing is not None and cited is not None:
            link = _find(corpus.links, len(corpus), citing, cited)
            tokens.append(start + np.flatnonzero(link >= 0))
            links.append(link[link >= 0])
        start += len(group)
    return (np.concatenate(tokens), np.concatenate(links), len(corpus.links)) if corpus and links else None


def first_state(structure: Structure, updates: list[Update], key: NDArray[np.uint32]) -> Arrays:
    rng = generator(key, 0)
    topics = rng.integers(structure.topics, size=structure.tokens, dtype=np.uint16)
    state: Arrays = {"assignments": steer(structure, topics, rng)}
    for update in updates:
        state |= update.start(rng)
    return state


def _find(links: NDArray, documents: int, citing: NDArray, cited: NDArray) -> NDArray:
    """The row of `links` that holds each pair, or -1."""
    known, wanted = links.astype(np.int64) @ [documents, 1], citing.astype(np.int64) * documents + cited
    by_key = np.argsort(known)
    found = by_key.take(np.searchsorted(known, wanted, sorter=by_key), mode="clip")
    return np.where(known[found] == wanted, found, -1)


def check_limits(structure: Structure) -> None:
    if structure.topics > MAX_TOPICS or structure.tokens > MAX_TOKENS:
        raise ValueError(f"The Gibbs kernel takes at most {MAX_TOPICS:,} topics and {MAX_TOKENS:,} tokens.")
    for table in structure.tables.values():
        prior = table.concentration
        if prior is not None and not SMALLEST_WEIGHT <= prior.min() <= prior.max() <= CELL_LIMIT / 4:
            limits = f"{SMALLEST_WEIGHT:g} and {CELL_LIMIT // 4:,}"
            raise ValueError(f"The concentration of {table.site!r} must lie between {limits}.")
