"""The corpora on which Kataria, Mitra and Bhatia (2010) are reproduced."""

from dataclasses import replace

import numpy as np

from benchmarks.data import corpus
from citezoo import Corpus

OPENING, PAPERS = 250, 1_500


def aan_openings() -> Corpus:
    """A stand-in for CiteSeer: the openings of papers, for those with the most links in such openings."""
    whole = corpus("aan")
    is_early = whole.mentions[:, 1] <= OPENING
    lengths = np.minimum(whole.lengths, OPENING)
    openings = replace(
        whole,
        words=np.concatenate(
            [whole.words[at : at + n] for at, n in zip(whole.offsets, lengths, strict=False)]
        ),
        offsets=np.cumsum([0, *lengths]),
        mentions=whole.mentions[is_early],
    )
    openings = openings.without_links(~np.isin(np.arange(len(whole.links)), openings.mentions[:, 0]))
    degree = np.bincount(openings.links.ravel(), minlength=len(whole))
    return openings.subset(np.sort(np.argsort(-degree, kind="stable")[:PAPERS]))


def four_universities() -> Corpus:
    """The pages of WebKB's four named universities."""
    whole = corpus("webkb")
    return whole.subset([venue != "misc" for venue in whole.venues])


CORPORA = {"aan": aan_openings, "webkb": four_universities, "peps": lambda: corpus("peps")}
