"""Self-contained HTML pages. A template extends `templates/page.html`, and all that it prints is escaped."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from io import BytesIO
from typing import Any

import jinja2
import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from citezoo.corpus.files import StrPath, atomic_write
from citezoo.evaluation.style import STYLE, Size

HALF, QUARTER = (4.6, 2.6), (2.55, 1.9)
"""Sizes in inches for a figure that fills so much of the page's width."""
# Text stays text, which keeps the file small, and the same plot always gives the same bytes.
SVG: Any = {"svg.fonttype": "none", "svg.hashsalt": "citezoo"}


@dataclass(frozen=True, repr=False)
class Page:
    """One HTML file that needs no network. A notebook shows it in a frame."""

    html: str

    def save(self, path: StrPath) -> None:
        """Write the file, which appears whole or not at all."""
        with atomic_write(path) as draft:
            draft.write_text(self.html, encoding="utf-8", errors="replace")

    def __repr__(self) -> str:
        return f"<page of {len(self.html) / 1e3:,.0f} kB: show it in a notebook, or call .save(path)>"

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 85vh; min-height: 600px; border: 1px solid #e4e8ec; border-radius: 6px"
        frame = f'title="Report" sandbox="allow-scripts" style="{style}"'
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'


def embed(draw: Callable[[Axes], object], size: Size = HALF) -> str:
    """Call `draw` on fresh axes, and return the picture as an address for an `img` element."""
    with mpl.rc_context(STYLE | SVG):
        figure, picture = Figure(size), BytesIO()
        draw(figure.add_subplot())
        figure.savefig(picture, format="svg", dpi=200, metadata={"Date": None})
    return f"data:image/svg+xml;base64,{b64encode(picture.getvalue()).decode()}"


def render(template: str, **context: Any) -> str:
    return _TEMPLATES.get_template(template).render(context)


def _number(value: float | None, spec: str = ",.0f") -> str:
    return "–" if value is None or np.isnan(value) else format(value, spec).replace("-", "−")


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("citezoo.evaluation"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["number"] = _number
