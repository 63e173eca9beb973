"""The words on which models are compared."""

import numpy as np

from citezoo.corpus import Corpus, Tokens
from citezoo.models.parts import citing_side


def shared_sample(corpus: Corpus, size: int) -> Tokens:
    """Up to `size` tokens of the citing side, the same for every model of this corpus.

    They come from documents that nothing cites, if there are any. The PLSA variants see a cited
    document twice, so leaving out one of its words would leave a copy in.
    """
    lengths = corpus.lengths * (np.bincount(corpus.links[:, 1], minlength=len(corpus)) == 0)
    if not lengths.any():
        lengths = corpus.lengths * citing_side(corpus)
    ends = np.cumsum(lengths)
    chosen = np.sort(np.random.default_rng(0).choice(ends[-1], min(size, ends[-1]), replace=False))
    document = np.searchsorted(ends, chosen, side="right")
    return Tokens(
        document.astype(np.int32), corpus.words[corpus.offsets[document + 1] - (ends[document] - chosen)]
    )
