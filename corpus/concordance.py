"""The places where one document is cited, for a person to read."""

import pandas as pd

from citezoo.corpus.corpus import Corpus


def concordance(corpus: Corpus, id: str) -> pd.DataFrame:
    """The tokens on each side of every mention. Those that a nearby citation takes are shown too."""
    mentions = corpus.mentions[corpus.links[corpus.mentions[:, 0], 1] == corpus.row(id)]
    rows = []
    for link, position in mentions.tolist():
        citing = corpus.links[link, 0]
        words = corpus.words[corpus.offsets[citing] : corpus.offsets[citing + 1]]
        sides = words[max(position - corpus.radius, 0) : position], words[position:][: corpus.radius]
        rows.append([corpus.ids[citing], *(" ".join(corpus.vocabulary[w] for w in side) for side in sides)])
    return pd.DataFrame(rows, columns=["citing", "before", "after"]).set_index("citing")
