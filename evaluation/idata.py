"""A posterior as ArviZ's DataTree."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from citezoo.evaluation.convergence.quantities import element_names
from citezoo.inference import Posterior
from citezoo.inference.pointwise import shared_sample
from citezoo.inference.runs.record import LOG_LIKELIHOOD
from citezoo.inference.runs.warmup import TRACE_EVERY

SAMPLE = ("chain", "draw")


def to_idata(posterior: Posterior) -> xr.DataTree:
    """The groups are listed in `docs/convergence.md`. They share their memory with the posterior."""
    schema, draws = posterior.schema, posterior.draws
    groups: dict[str, dict[str, Any]] = {
        "posterior": {name: ((*SAMPLE, *dims), draws[name]) for name, dims in schema.dims.items()}
        | {name: _table(posterior, name, draws[name], SAMPLE) for name in posterior.schedule.keep},
        "sample_stats": {name: (SAMPLE, values) for name, values in posterior.stats.items()},
        "chain_means": {
            name: _table(posterior, name, posterior.tables[name], ("chain",)) for name in schema.axes
        }
        | {name: (("chain", *dims), posterior.means[name]) for name, dims in schema.means.items()}
        | {
            "similarity": (("chain", "topic"), posterior.similarity),
            "found": (("chain", "topic"), posterior.found),
        },
    }
    names: dict[str, Any] = {"document": posterior.corpus.ids}
    names |= {axis: posterior.item_names(table) for table, axis in schema.axes.items()}
    names |= {schema.dims[probe][0]: element_names(posterior, probe) for probe in schema.probes}
    names |= schema.coordinates
    datasets = {group: _labelled(xr.Dataset(variables), names) for group, variables in groups.items()}
    if records := posterior.warmup_lp.shape[1]:
        warmup = xr.Dataset({"lp": (SAMPLE, posterior.warmup_lp)})
        datasets["warmup_sample_stats"] = _labelled(warmup, {"draw": TRACE_EVERY * np.arange(1, records + 1)})
    if LOG_LIKELIHOOD in draws:
        datasets |= _pointwise(posterior)
    for dataset in datasets.values():
        dataset.attrs = _attributes(posterior)
    return xr.DataTree.from_dict(datasets)


def _table(posterior: Posterior, name: str, values: NDArray, leading: tuple[str, ...]) -> xr.Variable:
    """Laid out as the model declares it, with its distributions along the last axis."""
    table = xr.Variable((*leading, posterior.schema.axes[name], "topic"), values)
    return table if name in posterior.schema.mixtures else table.transpose(*leading, "topic", ...)


def _labelled(dataset: xr.Dataset, names: dict[str, Any]) -> xr.Dataset:
    return dataset.assign_coords(
        {dim: np.array(names.get(str(dim), range(size))) for dim, size in dataset.sizes.items()}
    )


def _pointwise(posterior: Posterior) -> dict[str, xr.Dataset]:
    corpus = posterior.corpus
    sample = shared_sample(corpus, posterior.schedule.log_likelihood)
    described = {
        "document": ("token", np.array(corpus.ids)[sample.document]),
        "word": ("token", np.array(corpus.vocabulary)[sample.word]),
    }
    words = {
        "log_likelihood": ((*SAMPLE, "token"), posterior.draws[LOG_LIKELIHOOD]),
        "observed_data": ("token", sample.word),
    }
    return {group: _labelled(xr.Dataset({"words": values}, described), {}) for group, values in words.items()}


def _attributes(posterior: Posterior) -> dict[str, Any]:
    return {
        "inference_library": "citezoo",
        "inference_library_version": posterior.versions["citezoo"],
        "model": posterior.settings.model,
        "engine": posterior.settings.engine,
        "method": posterior.schema.method,
        "seed": posterior.schedule.seed,
        "warmup": posterior.warmup,
        "thin": posterior.schedule.thin,
    }
