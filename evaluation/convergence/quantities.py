"""The quantities that a diagnosis watches, and ArviZ's statistics of each."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citezoo.inference import Posterior
from citezoo.inference.runs.probes import Probe

LP, SHARES = "lp", "topic_shares"
TITLES = {LP: "log joint", "word_probes": "word predictions", "link_probes": "link predictions"}
STATISTICS = ["mean", "sd", "r_hat", "ess_bulk", "ess_tail", "mcse"]
MOST_ELEMENTS = 128
"""Of a larger variable, such as a covariance, this many elements are watched, evenly spaced."""
ROUNDING = {"float32": 1e-6, "float64": 1e-10}


def variables(posterior: Posterior) -> dict[str, NDArray]:
    """The log joint and all that a draw keeps but whole tables, each as chains × draws × elements."""
    kept = {name: posterior.draws[name] for name in posterior.schema.dims}
    return {name: x.reshape(*x.shape[:2], -1) for name, x in ({LP: posterior.stats[LP]} | kept).items()}


def title(variable: str) -> str:
    return TITLES.get(variable, variable.replace("_", " "))


def element_names(posterior: Posterior, variable: str) -> list[str]:
    if variable in posterior.schema.probes:
        return _pair_names(posterior, posterior.schema.probes[variable])
    shape = () if variable == LP else posterior.draws[variable].shape[2:]
    return [", ".join(map(str, index)) for index in np.ndindex(shape)]


def without_rounding(values: NDArray) -> NDArray[np.float64]:
    """Make a constant exact. Its rounding depends on the labels, which R-hat takes for disagreement."""
    middle = np.quantile(values, 0.5, axis=(0, 1), method="lower")
    tolerance = ROUNDING.get(values.dtype.name, 0) * abs(middle)
    return np.where(abs(values - middle) <= tolerance, middle, values).astype(np.float64)


def statistics(posterior: Posterior) -> pd.DataFrame:
    """A quantity a row, by variable and element. Constants and optimisers have only a mean and a spread."""
    tables = {}
    for name, values in variables(posterior).items():
        watched = np.unique(
            np.linspace(0, values.shape[2] - 1, min(values.shape[2], MOST_ELEMENTS), dtype=int)
        )
        values = without_rounding(values[:, :, watched])
        table = pd.DataFrame(np.nan, pd.Index(element_names(posterior, name))[watched], STATISTICS)
        table["mean"], table["sd"] = values.mean(axis=(0, 1)), values.std(axis=(0, 1))
        if posterior.schema.method == "mcmc" and (moving := np.ptp(values, axis=(0, 1)) > 0).any():
            table.loc[moving, STATISTICS[2:]] = _measure(np.moveaxis(values[:, :, moving], 2, 0))
        tables[name] = table
    return pd.concat(tables, names=["variable", "element"])


def summarise(table: pd.DataFrame) -> pd.DataFrame:
    """A variable a row. Among many quantities the worst is mostly chance, so this gives quantiles."""
    measured = table.dropna(subset="ess_bulk")
    groups = measured.assign(mcse=measured["mcse"] / measured["sd"]).groupby("variable", sort=False)
    columns = {
        "quantities": groups.size(),
        "r_hat": groups["r_hat"].median(),
        "r_hat_90": groups["r_hat"].quantile(0.9, interpolation="nearest"),
        "ess_bulk": groups["ess_bulk"].median(),
        "ess_tail": groups["ess_tail"].median(),
        "mcse_over_sd": groups["mcse"].median(),
    }
    return pd.DataFrame(columns)


def _measure(values: NDArray) -> NDArray:
    """Rank-normalised R-hat, bulk and tail ESS and the mean's MCSE, of elements × chains × draws."""
    from arviz_stats.base import array_stats  # slow to import

    with np.errstate(all="ignore"):  # a chain that never moves has no variance
        columns = [
            array_stats.rhat(values),
            array_stats.ess(values, method="bulk"),
            array_stats.ess(values, method="tail", prob=0.05),
            # ArviZ takes values that differ by less than 1e-15 for a constant.
            array_stats.mcse(values / (sd := values.std(axis=(1, 2)))[:, None, None]) * sd,
        ]
    return np.column_stack(columns)


def _pair_names(posterior: Posterior, probe: Probe) -> list[str]:
    rows, items = posterior.item_names(probe.mixture), posterior.item_names(probe.emission)
    return [f"{rows[row]} → {items[item]}" for row, item in zip(probe.rows, probe.items, strict=True)]
