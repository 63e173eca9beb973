"""Plots of how the chains moved. A chain has the same colour in all of them."""

from typing import Any

import arviz_plots as azp
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator, StrMethodFormatter
from numpy.typing import NDArray
from scipy.stats import rankdata

from citezoo.evaluation.convergence import quantities
from citezoo.evaluation.convergence.diagnosis import Diagnosis
from citezoo.evaluation.convergence.quantities import LP
from citezoo.evaluation.convergence.verdict import GOOD_ESS, HIGH_R_HAT
from citezoo.evaluation.style import ACCENT, FAINT, GREY, INK, axes, colour
from citezoo.inference import Posterior
from citezoo.inference.runs.warmup import TRACE_EVERY

MOST_POINTS, RANK_BINS, MOST_IN_LEGEND = 2_000, 20, 8


def progress(posterior: Posterior, ax: Axes | None = None) -> Axes:
    """The log joint of every chain from its first sweep to its last, with the warm-up shaded."""
    ax, lp, is_mcmc = axes(ax), posterior.stats[LP], posterior.schema.method == "mcmc"
    warmed = TRACE_EVERY * np.arange(1, posterior.warmup_lp.shape[1] + 1)
    drawn = posterior.warmup + posterior.schedule.thin * np.arange(1, lp.shape[1] + 1)
    spaced = slice(None, None, max(1, drawn[-1] // posterior.schedule.thin // 300))
    sweeps = np.concatenate([warmed, drawn[spaced]])
    traces = np.hstack([posterior.warmup_lp, lp[:, spaced]]) / posterior.schema.tokens
    for chain, values in enumerate(traces):
        label = f"{'chain' if is_mcmc else 'restart'} {chain}"
        ax.plot(sweeps, values, "-" if len(sweeps) > 1 else "o", color=colour(chain), lw=1, label=label)
    if is_mcmc and posterior.warmup:
        ax.axvspan(0, posterior.warmup, color=FAINT, alpha=0.55, lw=0, zorder=0)
    # The first sweeps climb so far that they would flatten all the rest.
    shown = traces[:, sweeps >= min(sweeps[-1] / 8 + 20, drawn[0])]
    if height := np.ptp(shown):
        ax.set_ylim(shown.min() - 0.25 * height, shown.max() + 0.06 * height)
    ax.set(xlim=(0, sweeps[-1]), xlabel="sweep" if is_mcmc else "iteration")
    ax.set_ylabel(f"{'log joint' if is_mcmc else 'objective'} per token")
    if posterior.chains <= MOST_IN_LEGEND:
        ax.legend(loc="lower right", ncols=4, handlelength=1, columnspacing=1, frameon=False, fontsize=8)
    return ax


def trace(posterior: Posterior, variable: str = LP, element: int = 0, ax: Axes | None = None) -> Axes:
    """ArviZ's trace plot of one quantity, such as `("topic_shares", 3)`. Ticks mark any divergences."""
    ax, values = axes(ax), _quantity(posterior, variable, element)
    dims, (chains, draws) = ("chain", "draw"), map(np.arange, values.shape)
    groups = {"posterior": {"x": (dims, values)}}
    if "diverging" in posterior.stats:
        groups["sample_stats"] = {"diverging": (dims, posterior.stats["diverging"].astype(bool))}
    tree = xr.DataTree.from_dict(
        {n: xr.Dataset(x, {"chain": chains, "draw": draws}) for n, x in groups.items()}
    )
    tree = tree.isel(draw=slice(None, None, -(-len(draws) // MOST_POINTS)))

    canvas = xr.DataTree(xr.Dataset({"figure": np.array(ax.figure, object)}))
    canvas["plot"] = xr.Dataset({"x": np.array(ax, object)})
    by_chain = {
        "aes": {"color": ["chain"], "overlay": ["chain"]},
        "color": [colour(chain) for chain in range(len(chains))],
    }
    collection = azp.PlotCollection(tree["posterior"].dataset, canvas, backend="matplotlib", **by_chain)
    visuals: Any = {
        "trace": {"linewidth": 0.6, "alpha": 0.85},
        "ticklabels": False,
        "title": False,
        "xlabel": False,
    }
    azp.plot_trace(tree, plot_collection=collection, visuals=visuals)
    ax.set(xlabel="draw", ylabel="log joint per token" if variable == LP else quantities.title(variable))
    ax.margins(x=0)
    return ax


def ranks(posterior: Posterior, variable: str = LP, element: int = 0, ax: Axes | None = None) -> Axes:
    """Where each chain's draws of one quantity rank among all. Chains that agree give level bars."""
    # ArviZ 0.8's own rank plot scales each chain by its highest rank, so the lowest mode looks uniform.
    ax, values = axes(ax), _quantity(posterior, variable, element)
    ranked = (rankdata(values).reshape(values.shape) - 0.5) / values.size
    edges = np.linspace(0, 1, np.clip(values.shape[1] // 5, 2, RANK_BINS) + 1)
    counts = np.array([np.histogram(chain, edges)[0] for chain in ranked])
    heights = 0.88 * counts / counts.max()
    for chain, height in enumerate(heights):
        ax.stairs(chain + height, edges, baseline=chain, fill=True, color=colour(chain), alpha=0.85)
    levels = np.arange(posterior.chains)
    ax.hlines(levels, 0, 1, color=FAINT, lw=0.8, zorder=0)
    ax.hlines(levels + heights.mean(), 0, 1, color=INK, lw=0.6, ls=(0, (3, 3)))
    ax.set(xlabel="rank among all draws", ylabel="chain", xlim=(0, 1), ylim=(0, posterior.chains - 0.05))
    ax.yaxis.set_major_locator(FixedLocator(levels.tolist(), nbins=MOST_IN_LEGEND))
    return ax


def r_hat(diagnosis: Diagnosis, ax: Axes | None = None) -> Axes:
    """The rank-normalised R-hat of every watched quantity, by variable."""
    ax = _strips(diagnosis, {"r_hat": ACCENT}, axes(ax))
    ax.axvline(HIGH_R_HAT, color=GREY, lw=0.8, ls=(0, (3, 3)))
    ax.set(xlabel="R-hat", xlim=(1 - 0.03 * (min(ax.get_xlim()[1], 6) - 1), min(ax.get_xlim()[1], 6)))
    ax.xaxis.set_major_locator(MaxNLocator(6))
    return ax


def ess(diagnosis: Diagnosis, ax: Axes | None = None) -> Axes:
    """The bulk and tail effective sample size of every watched quantity, by variable."""
    ax = _strips(diagnosis, {"ess_bulk": ACCENT, "ess_tail": colour(5)}, axes(ax))
    ax.axvline(GOOD_ESS, color=GREY, lw=0.8, ls=(0, (3, 3)))
    most = np.nanmax(diagnosis.quantities[["ess_bulk", "ess_tail"]].to_numpy(), initial=1_000)
    ax.set(xscale="log", xlabel="effective sample size", xlim=(1, 1.5 * most))
    ax.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_locator=NullLocator())
    ax.legend(
        loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2, handletextpad=0, frameon=False, fontsize=8
    )
    return ax


def _quantity(posterior: Posterior, variable: str, element: int) -> NDArray:
    known = quantities.variables(posterior)
    if variable not in known:
        raise ValueError(f"There is no variable {variable!r}. The draws have {', '.join(known)}.")
    if not 0 <= element < (size := known[variable].shape[2]):
        raise ValueError(f"The elements of {variable} run from 0 to {size - 1}, so there is no {element}.")
    return known[variable][:, :, element] / (posterior.schema.tokens if variable == LP else 1)


def _strips(diagnosis: Diagnosis, colours: dict[str, str], ax: Axes) -> Axes:
    table = diagnosis.quantities.dropna(subset=list(colours))
    level, names = table.index.get_level_values("variable").factorize()
    jitter = np.random.default_rng(0).uniform(-0.5, 0.5, len(table)) * (np.bincount(level)[level] > 1)
    for number, (column, shade) in enumerate(colours.items()):
        height = level + 0.6 / len(colours) * (number - (len(colours) - 1) / 2 + 0.7 * jitter)
        ax.plot(
            table[column], height, "o", color=shade, ms=4, mew=0, alpha=0.6, label=column.removeprefix("ess_")
        )
    ax.set_yticks(range(len(names)), map(quantities.title, names), color=INK, parse_math=False)
    ax.set_ylim(max(len(names), 1) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x", color=FAINT)
    return ax
