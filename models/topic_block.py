"""TopicBlock (Ho, Eisenstein and Xing 2012)."""

import numpyro

from citezoo.corpus import Corpus
from citezoo.corpus.checks import whole_number
from citezoo.models.distributions import RowCategorical
from citezoo.models.pairs import density_prior, link
from citezoo.models.parts import emit, require_links, token_plate
from citezoo.models.priors import Priors
from citezoo.models.tables import Tables
from citezoo.models.trees import BlockLinks, Tree, choose_on_path


def topic_block(corpus: Corpus, topics: int, priors: Priors | None = None, depth: int = 3) -> None:
    """The topics form a tree, from general to specific, and documents link most within a branch.

    Each document takes one path from the root to a leaf. Each of its tokens picks a level of that
    path, and a word from the topic that stands there. Two documents link with the density of the
    deepest node that their paths share. The tree has `topics` nodes on `depth` levels.
    """
    require_links(corpus)
    whole_number("depth", depth, 1)
    tree = Tree.balanced(topics, depth)
    priors = {"doc_topics": 1.0, **(priors or {})}  # a document draws on every level of its path
    with Tables(corpus, topics, priors, path=len(tree.paths)) as table:
        path_weights = table("path_weights", None, "path")  # π
        doc_topics = table("doc_topics", "document", "topic")  # θ, of which only the path's part is used
        topic_words = table("topic_words", "topic", "word")  # φ
    with numpyro.plate("topic", topics):
        densities = numpyro.sample("link_densities", density_prior(corpus))  # B
    with numpyro.plate("document", len(corpus)):
        path = numpyro.sample("path", RowCategorical(path_weights, 0))

    tokens = corpus.tokens()
    with token_plate("tokens", len(tokens)):
        topic = choose_on_path("word_topic", doc_topics, tokens.document, tree, path)
        emit("words", topic_words, topic, tokens.word)

    link("links", BlockLinks(tree, path, densities), corpus)
