"""The Gibbs engine: a plan for the sweep, and updates for the priors that need them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Tokens
from citezoo.inference.engine import Engine, Method
from citezoo.inference.gibbs.batches import gather
from citezoo.inference.gibbs.chain import GibbsChain
from citezoo.inference.gibbs.leave_one_out import leave_one_out
from citezoo.inference.gibbs.links import LinkTokens
from citezoo.inference.gibbs.plan import Plan
from citezoo.inference.gibbs.repair import can_repair
from citezoo.inference.gibbs.state import check_limits, check_state, first_state
from citezoo.inference.structure import Arrays, Structure
from citezoo.inference.updates import Update, Updates, choose_updates


class Gibbs(Engine):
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
        self.updates = Updates(structure, self.choose_updates())
        self.dims = dict(self.updates.dims)
        self.plan = self.lay_out(self.updates.held, citing_sweeps)
        # A held table, or a subclass's own state, would not follow the tokens that a repair moves.
        self.repairs = type(self) is Gibbs and not self.updates.held and can_repair(structure)

    def choose_updates(self) -> list[Update]:
        return choose_updates(self.structure)

    def lay_out(self, held: frozenset[str], citing_sweeps: int) -> Plan:
        return Plan(self.structure, held, self.threads, citing_sweeps)

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> GibbsChain:
        parameters = dict(state or first_state(self.structure, self.updates, key))
        assignments = parameters.pop("assignments")
        check_state(assignments.shape == self.plan.order.shape)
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
    def link_tokens(self) -> LinkTokens | None:
        links = LinkTokens.of(self.plan.structure)
        return links and links.in_order_of(self.plan)
