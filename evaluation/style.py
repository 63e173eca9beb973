"""The look of every plot. It never changes Matplotlib's settings for the user's own figures."""

from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.legend import Legend

INK, GREY, FAINT = "#1f2933", "#6b7785", "#e4e8ec"
# Okabe and Ito's colours, which stay apart for colour-blind readers, and two greys.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#4d4d4d", "#a3a3a3")
ACCENT = COLOURS[0]

STYLE: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#b8c0c9",
    "axes.formatter.useoffset": False,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "grid.color": FAINT,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "text.color": INK,
    "xtick.color": "#b8c0c9",
    "xtick.labelcolor": GREY,
    "ytick.color": "#b8c0c9",
    "ytick.labelcolor": GREY,
}
Size = tuple[float, float]


def axes(ax: Axes | None = None, size: Size = (6.0, 3.2)) -> Axes:
    """The axes that the caller gave, or else those of a new figure of this size in inches."""
    return panels(1, size)[0] if ax is None else ax


def panels(count: int, size: Size) -> list[Axes]:
    """A new figure with a row of axes, which share their y axis."""
    import matplotlib.pyplot as plt

    # The first figure switches a notebook's plotting on, and leaving `rc_context` would switch it off again.
    figure = plt.figure(figsize=size, layout="constrained")
    with mpl.rc_context(STYLE):
        return list(figure.subplots(1, count, sharey=True, squeeze=False)[0])


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def verbatim(legend: Legend) -> None:
    """Show labels as they are written. Matplotlib would take a user's `$…$` for mathematics."""
    for text in legend.get_texts():
        text.set_parse_math(False)
