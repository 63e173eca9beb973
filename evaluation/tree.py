"""TopicBlock's topics as the tree that they form."""

import pandas as pd

from citezoo.evaluation.topics import overview
from citezoo.inference import Posterior
from citezoo.inference.engine import TREE
from citezoo.inference.parts.placing import FittedTree


def tree(posterior: Posterior, words: int = 8) -> pd.DataFrame:
    """The best chain's tree, each topic before its children: how many documents pass through it, and how
    densely those link whose paths part there."""
    if TREE not in posterior.means:
        raise ValueError(f"The topics of {posterior.settings.model} form no tree. Fit 'topic-block'.")
    fitted = FittedTree(posterior, posterior.best)
    levels = {node: level for path in fitted.paths for level, node in enumerate(path)}
    table = pd.DataFrame(
        {
            "level": pd.Series(levels),
            "parent": pd.Series(fitted.parents, dtype="Int64").mask(fitted.parents < 0),
            "documents": pd.Series(fitted.doc_nodes.sum(axis=0)),
        }
    )
    if pairs := posterior.schema.parts.get("pairs"):
        table["link_density"] = posterior.mean(pairs["densities"])[posterior.best]
    return table.join(overview(posterior, words)["words"]).loc[list(levels)].rename_axis("topic")
