"""Gibbs sampling for `OnPath` tokens, with or without `BlockLinks`.

Given the paths, the usual sweep draws the levels, under a factor that is one on a document's path
and zero off it. Given the levels, each document's path is drawn whole.
"""

import numpy as np
import numpyro.distributions as dist
from numpy.typing import NDArray
from scipy.special import gammaln

from citezoo.inference.engine import ALL, DOC_NODES, TREE, Items
from citezoo.inference.gibbs.batches import counting_order
from citezoo.inference.gibbs.chain import GibbsChain
from citezoo.inference.gibbs.engine import Gibbs
from citezoo.inference.gibbs.plan import Plan
from citezoo.inference.gibbs.state import check_state, first_state
from citezoo.inference.parts.clusters import Clusters
from citezoo.inference.parts.densities import Densities
from citezoo.inference.parts.factor import FACTOR, find_group, with_factor
from citezoo.inference.parts.graph import Graph
from citezoo.inference.parts.path_move import Blocks, Layout, Topics, move_paths
from citezoo.inference.parts.reading import checked_pairs, parts_of, without_parts
from citezoo.inference.structure import Arrays, Structure, UnsupportedModelError
from citezoo.models import RowCategorical
from citezoo.models.trees import BlockLinks, OnPath


class PathGibbs(Gibbs):
    def __init__(self, structure: Structure, threads: int = 1) -> None:
        [tokens], links = (
            parts_of(structure.parts, OnPath),
            next(iter(parts_of(structure.parts, BlockLinks)), None),
        )
        self.tree, path = tokens["tree"], tokens.latent("path")
        if path.kind is not RowCategorical or path.latent("table").shape != (1, len(self.tree.paths)):
            raise UnsupportedModelError(
                path.site, "is not drawn from one row of weights over the paths", instead=()
            )
        if links and (
            links.weight or links["tree"] is not self.tree or links.latent("path").site != path.site
        ):
            raise UnsupportedModelError(
                links.site, "is scaled, or follows other paths than the tokens", instead=()
            )
        plain = without_parts(structure, [path["table"], links.latent("densities") if links else None])
        self.path_site, self.group = path.site, find_group(plain, tokens.site)
        self.mixtures = self.group.mixture.table
        spec = plain.tables[self.mixtures]
        if spec.concentration is None:
            raise UnsupportedModelError(
                spec.site, "is cut down to a path, so it needs a fixed Dirichlet", instead=()
            )
        if len(self.group.emissions) != 1 or plain.usage(self.mixtures).sum() != len(self.group):
            raise UnsupportedModelError(
                tokens.site, "must emit one item, and have its mixtures to itself", instead=()
            )
        super().__init__(plain, threads)

        self.densities = Densities(links["densities"]) if links else None
        self.pairs = checked_pairs(links, spec.items) if links else np.zeros((0, 2), np.int32)
        self.dims |= {self.densities.site: ("topic",)} if self.densities else {}
        self.means = {DOC_NODES: ("document", "topic"), TREE: ("path", "topic")}

        by_document = np.empty(len(self.group), np.int32)
        counting_order(self.group.mixture.item, by_document)
        self.positions = self.plan.positions(self.plan.spans[f"{tokens.site} 0"].start + by_document)
        """Where the tokens stand in the plan, one document after another."""
        self.layout = Layout(
            self.tree.paths,
            self.tree.levels,
            np.append(self.tree.paths[0], plain.topics).astype(np.int64),
            np.cumsum([0, *plain.usage(self.mixtures)]),
            self.group.emissions[0].item[by_document],
            Graph.of(self.pairs, spec.items),
            np.broadcast_to(spec.concentration, (spec.items, plain.topics)).copy(),
            path["table"].prior(dist.Dirichlet, "concentration")[0][0].copy(),
        )

    def lay_out(self, held: frozenset[str], citing_sweeps: int) -> Plan:
        whole = with_factor(self.structure, self.group, [np.arange(len(self.group))])
        return Plan(whole, held | {FACTOR}, self.threads, citing_sweeps)

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> GibbsChain:
        if state is None:
            state, rng = first_state(self.structure, self.updates, key), np.random.default_rng(key)
            path = self._first_paths(rng)
            levels = rng.integers(self.tree.paths.shape[1], size=len(self.group))
            nodes = self.structure.by_site(state["assignments"])[self.group.mixture.site]
            nodes[:] = self.tree.paths[path[self.group.mixture.item], levels]
            state |= {self.path_site: path} | (self.densities.draw(rng, 0, 0) if self.densities else {})
        return super().start(key, state)

    def _first_paths(self, rng: np.random.Generator) -> NDArray:
        """Split the documents from the root down, since single moves cannot regroup the branches."""
        clusters = Clusters(self.structure, self.mixtures, self.pairs)
        nodes = np.zeros(len(self.layout.node_priors), int)
        for node, is_child in enumerate(self.tree.children):
            children, members = np.flatnonzero(is_child), np.flatnonzero(nodes == node)
            if len(children) and len(members):
                nodes[members] = children[clusters.split(rng, len(children), members)]
        return nodes - self.tree.paths[0, -1]

    def chain(self, key: NDArray[np.uint32], topics: NDArray, parameters: Arrays) -> "PathChain":
        return PathChain(self, key, topics, parameters)


class PathChain(GibbsChain):
    engine: PathGibbs

    @property
    def path(self) -> NDArray[np.int32]:
        return self.latents[self.engine.path_site]

    def recount(self) -> None:
        engine = self.engine
        check_state(self.path.shape == (len(engine.layout.node_priors),))
        check_state(np.isin(self.path, range(len(engine.tree.paths))).all())
        super().recount()
        self.tables.cells(FACTOR)[:] = engine.tree.on_path[self.path]

    def update(self, sweep: int, rng: np.random.Generator) -> None:
        super().update(sweep, rng)
        engine, nodes = self.engine, self.topics[self.engine.positions]
        if engine.densities:
            self.latents |= engine.densities.draw(rng, *self._pairs())
        path, noise = self.path.copy(), rng.gumbel(size=(len(self.path), len(engine.tree.paths)))
        move_paths(engine.layout, self._topics(), self._blocks(), path, nodes, noise)
        self.latents[engine.path_site], self.topics[engine.positions] = path, nodes
        self.recount()

    def _pairs(self) -> tuple[NDArray, NDArray]:
        """The linked and the unlinked pairs that meet at each node."""
        linked, pairs = self.engine.tree.tally_pairs(self.path, self.engine.pairs)
        return linked, pairs - linked

    def _topics(self) -> Topics:
        name = self.engine.group.emissions[0].table
        if name in self.plan.held:
            return Topics(self.tables.mean(name).astype(np.float64), np.ones(self.tables.size), 0.0)
        return Topics(
            self.tables.counts(name).toarray() + self.tables.concentrations[name],
            self.tables.totals(name),
            1.0,
        )

    def _blocks(self) -> Blocks:
        if not self.engine.densities:
            return Blocks(np.zeros(self.tables.size), np.zeros(self.tables.size))
        linked, unlinked = self.engine.densities.logs(self.latents)
        return Blocks(*(x - x @ self.engine.tree.children for x in (linked - unlinked, unlinked)))

    def assignments(self) -> Arrays:
        return super().assignments() | {self.engine.path_site: self.path}

    def stats(self) -> dict[str, float]:
        engine, layout = self.engine, self.engine.layout
        lengths, takers = np.diff(layout.starts), np.bincount(self.path, minlength=len(layout.paths))
        # The tables took each mixture for a Dirichlet over all the nodes, not only over its path.
        everywhere, on_path = (
            np.sum(layout.node_priors, 1, where=x) for x in (True, engine.tree.on_path[self.path])
        )
        levels = _log_rising(everywhere, lengths) - _log_rising(on_path, lengths)
        paths = _log_rising(layout.path_priors, takers) - _log_rising(layout.path_priors.sum(), takers.sum())
        links = engine.densities.log_joint(self.latents, *self._pairs()) if engine.densities else 0.0
        return {"lp": super().stats()["lp"] + levels + paths + links}

    def parameters(self) -> Arrays:
        densities = self.engine.densities
        return super().parameters() | ({densities.site: self.latents[densities.site]} if densities else {})

    def table(self, name: str, items: Items = ALL) -> NDArray:
        table = super().table(name, items)
        if name == self.engine.mixtures:
            table *= self.engine.tree.on_path[self.path[items]]
            table /= table.sum(axis=1, keepdims=True)
        return table

    def means(self) -> Arrays:
        tree = self.engine.tree
        return {DOC_NODES: tree.on_path[self.path], TREE: tree.on_path * (tree.levels + 1)}


def _log_rising(start: NDArray, count: NDArray) -> float:
    return float(np.sum(gammaln(start + count) - gammaln(start)))
