"""What a fit has learned about its priors, as labelled numbers."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citezoo.inference import Posterior

COVARIANCE, CORRELATION = "_covariance", "_correlation"
# Chains number these in their own ways, so only the best chain is shown.
UNMATCHED = {"community", "path"}


def learned(posterior: Posterior, name: str) -> float | pd.Series | pd.DataFrame:
    """The posterior mean of a sampled quantity. Each topic is averaged over only the chains that found it."""
    schema = posterior.schema
    known = {
        x: dims
        for x, dims in (schema.dims | schema.means).items()
        if x not in schema.probes and len(dims) < 3
    }
    correlations = {x.removesuffix(COVARIANCE) + CORRELATION: x for x in known if x.endswith(COVARIANCE)}
    if name not in known | correlations:
        raise ValueError(f"This fit has not learned {name!r}. It has {', '.join(known | correlations)}.")
    source = name if name in known else correlations[name]
    dims, by_chain = known[source], posterior.mean(source)
    if source != name:
        deviations = np.sqrt(np.diagonal(by_chain, axis1=1, axis2=2))
        by_chain = by_chain / deviations[:, :, None] / deviations[:, None, :]

    mean = np.average(by_chain, axis=0, weights=_found(posterior, dims, by_chain.shape))
    if not dims:
        return float(mean)
    sizes = zip(dims, mean.shape, strict=True)
    axes = [
        pd.Index(schema.coordinates.get(dim) or posterior.axis_names(dim, size), name=dim)
        for dim, size in sizes
    ]
    return pd.Series(mean, axes[0], name=name) if len(dims) == 1 else pd.DataFrame(mean, *axes)


def _found(posterior: Posterior, dims: tuple[str, ...], shape: tuple[int, ...]) -> NDArray:
    """Whether each chain found the topics of each element."""
    found = np.ones(shape)
    if UNMATCHED.intersection(dims):
        return found * (np.arange(shape[0]) == posterior.best).reshape(-1, *[1] * len(dims))
    for axis, dim in enumerate(dims, 1):
        if dim.endswith("topic"):
            np.moveaxis(found, (0, axis), (-2, -1))[...] *= posterior.found
    return found
