"""Every notebook's code runs, at reduced sweeps, and its saved outputs are fit to be read."""

import ast
import json
import re
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from citezoo.evaluation import style
from citezoo.evaluation.comparison import grid
from citezoo.evaluation.comparison.design import Design
from citezoo.inference import sampling
from citezoo.inference.runs.run import Run
from citezoo.prediction import learned

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
SHORT = {"chains": 2, "warmup": 10, "draws": 20}
QUESTIONS, LARGEST_FILE = 50, 400_000


def cells(notebook, kind):
    return [cell for cell in json.loads(notebook.read_text("utf-8"))["cells"] if cell["cell_type"] == kind]


@pytest.fixture
def reduced(monkeypatch):
    """Short fits, two splits and a barely trained ranker, all in this process."""
    schedule_for, extended = sampling._schedule_for, Run.extended
    monkeypatch.setattr(
        sampling, "_schedule_for", lambda by, asked: schedule_for(by, replace(asked, **SHORT))
    )
    monkeypatch.setattr(Run, "extended", lambda run, *_: extended(run, SHORT["draws"], SHORT["warmup"]))
    monkeypatch.setattr(Design, "splits", property(lambda design: min(design.repeats or 2, 2)))
    monkeypatch.setattr(grid, "count_cores", lambda threads: 1)
    monkeypatch.setattr(learned, "tqdm", lambda questions, *_, **__: islice(questions, QUESTIONS))


def run(source, name, namespace):
    """Run a cell, and show its last value in the ways that Jupyter does."""
    tree = ast.parse(source, name)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, name, "exec"), namespace)
    if last:
        value = eval(compile(ast.Expression(last.value), name, "eval"), namespace)
        assert repr(value)
        assert not hasattr(value, "_repr_html_") or value._repr_html_()
    for number in plt.get_fignums():
        plt.figure(number).draw_without_rendering()
    plt.close("all")


@each_notebook
@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning", "error::FutureWarning")
def test_a_notebook_runs(notebook, reduced, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    namespace = {"__name__": "__main__"}
    with plt.rc_context(), pd.option_context("display.max_colwidth", 50):
        for number, cell in enumerate(cells(notebook, "code"), 1):
            run("".join(cell["source"]), f"{notebook.name}, cell {number}", namespace)


@each_notebook
def test_a_notebook_was_saved_after_one_clean_run(notebook):
    code = cells(notebook, "code")
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell["outputs"]]
    assert [x for x in outputs if x["output_type"] == "error" or x.get("name") == "stderr"] == []
    assert not re.search(
        r'jupyter\.widget|site-packages|[" ]/(home|root|tmp|Users)/', notebook.read_text("utf-8")
    )
    assert notebook.stat().st_size < LARGEST_FILE
    for cell in code:
        if re.search(r"\.plot\b|plt\.subplots", "".join(cell["source"])):
            assert any("image/png" in output.get("data", ()) for output in cell["outputs"])


@each_notebook
def test_a_notebooks_links_lead_to_files(notebook):
    prose = "\n".join("".join(cell["source"]) for cell in cells(notebook, "markdown"))
    targets = re.findall(r'(?:\]\(|src=")(?!\w+:)([^)"#]+)', prose)
    assert targets
    assert [target for target in targets if not (notebook.parent / target).exists()] == []


def test_a_notebook_without_widgets_gets_no_warning():
    as_in_jupyter = (
        "import sys, IPython, ipykernel.zmqshell; sys.modules['ipywidgets'] = None\n"
        "import citezoo; citezoo.load"
    )
    assert subprocess.run([sys.executable, "-c", as_in_jupyter], capture_output=True, text=True).stderr == ""


def test_the_first_plot_does_not_hide_the_later_ones(monkeypatch):
    """Jupyter's backend turns interactive mode on as the first figure loads it, and shows none without."""
    plt.switch_backend("agg")
    new_manager = plt.new_figure_manager

    def as_in_jupyter(*args, **options):
        plt.rcParams["interactive"] = True
        return new_manager(*args, **options)

    monkeypatch.setattr(plt, "new_figure_manager", as_in_jupyter)
    with plt.rc_context():
        plt.close(style.axes().figure)
        assert plt.isinteractive()
