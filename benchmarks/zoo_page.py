"""Rewrite the generated parts of docs/models.md, with Graphviz: `python -m benchmarks.zoo_page`."""

import re
from textwrap import fill

from benchmarks.data import ROOT, cached_fit, corpus
from citezoo.evaluation.zoo import describe, plate_diagram
from citezoo.models import MODELS

PAGE, IMAGES = ROOT / "docs/models.md", ROOT / "docs/images"


def overview() -> str:
    rows = ["| model | paper | needs | engines, the default first | ranks citations |", "|---" * 5 + "|"]
    for entry in map(describe, MODELS):
        cells = [
            f"[`{entry['name']}`](#{entry['name']})",
            entry["paper"],
            ", ".join(["words", *entry["needs"]]),
        ]
        cells += [", ".join(entry["engines"]), "yes" if entry["predicts_links"] else "no"]
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def section(name: str) -> str:
    entry = describe(name)
    (IMAGES / "plates" / f"{name}.svg").write_bytes(plate_diagram(name).pipe(format="svg"))
    options = ", ".join(f"`{option}={default}`" for option, default in entry["options"].items())
    paragraphs = [
        f"### {name}",
        fill(f"{entry['summary']} {entry['story']}", 110),
        f"![The plate diagram of {name}](images/plates/{name}.svg)",
        *([f"Options: {options}."] if options else []),
        "Where it departs from the paper:",
        "\n".join(fill(x, 110, initial_indent="- ", subsequent_indent="  ") for x in entry["departures"]),
    ]
    return "\n\n".join(paragraphs)


def draw_influence() -> None:
    fit = cached_fit("citation-influence", corpus("scipy"), 30, chains=2, warmup=200, draws=50)
    # The paper whose references gave it the most different topics, by the account of both chains.
    variety = fit.influence().query("low > 0.06").groupby("citing")["topic"].nunique()
    fit.plot.influence(variety.idxmax(), 8).figure.savefig(IMAGES / "influence.png", dpi=100)


if __name__ == "__main__":
    (IMAGES / "plates").mkdir(exist_ok=True)
    page = PAGE.read_text()
    for marker, text in {"overview": overview(), "stories": "\n\n".join(map(section, MODELS))}.items():
        page = re.sub(rf"(?s)(<!-- {marker} -->\n).*?(<!-- end -->)", rf"\g<1>{text}\n\g<2>", page)
    PAGE.write_text(page)
    draw_influence()
