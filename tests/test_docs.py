"""Every example in the manual and in the docstrings runs, and every link leads somewhere."""

import doctest
import pkgutil
import re
import runpy
import shlex
import tomllib
from importlib import import_module
from pathlib import Path

import matplotlib
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from citezoo.commands import main

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


def fences(page):
    return [token for token in MarkdownIt().parse(page.read_text("utf-8")) if token.type == "fence"]


def has_examples(page):
    return any(fence.info.split()[:1] in (["python"], ["sh"]) for fence in fences(page))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    """`python` blocks run, as do the `citezoo` lines of `sh` blocks. A block with a title is a file."""
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    namespace = {"__name__": "__main__"}
    for fence in fences(page):
        if title := re.search(r'title="(.+)"', fence.info):
            Path(title[1]).write_text(fence.content, "utf-8")
        elif fence.info == "python":
            exec(compile("\n" * (fence.map[0] + 1) + fence.content, page, "exec"), namespace)
        elif fence.info == "sh":
            for line in re.findall(r"^citezoo (.*)", fence.content.replace("\\\n", ""), re.MULTILINE):
                result = CliRunner().invoke(main, shlex.split(line, comments=True), catch_exceptions=False)
                assert result.exit_code == 0, f"{line}\n{result.output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", re.sub(r"`+[^`]*`+", "", page.read_text("utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("package", SETUP["packages"])
def test_docstring_examples_give_what_they_show(package):
    found = pkgutil.iter_modules(import_module(package).__path__, f"{package}.")
    for name in [package, *(module.name for module in found if not module.ispkg)]:
        assert doctest.testmod(import_module(name), optionflags=doctest.ELLIPSIS).failed == 0, name


def test_the_api_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs/reference.py"))
    assert reference["PAGE"].read_text("utf-8") == reference["page"](), "run python docs/reference.py"


def test_the_wheel_lists_every_package():
    on_disk = {
        ".".join([name, *init.parent.relative_to(ROOT / folder).parts])
        for name, folder in SETUP["package-dir"].items()
        for init in (ROOT / folder).rglob("__init__.py")
    }
    assert on_disk == set(SETUP["packages"])
