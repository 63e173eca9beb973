"""Write `api.md` from the docstrings: `python docs/reference.py`."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

MODULES = (
    "citezoo",
    "citezoo.corpus",
    "citezoo.corpus.splits",
    "citezoo.priors",
    "citezoo.models",
    "citezoo.inference",
    "citezoo.prediction",
    "citezoo.evaluation",
    "citezoo.evaluation.measures",
    "citezoo.evaluation.comparison",
)
PAGE = Path(__file__).with_name("api.md")


def call(name: str, function: Any) -> str:
    """The signature without its types."""
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    return name + str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def prose(thing: Any) -> str:
    """A docstring as Markdown: arguments become a list, and examples a block of code."""
    text = inspect.cleandoc(thing.__doc__ or "")
    text, _, arguments = text.partition("Args:\n")
    text = re.sub(r"(?m)^>>> .*(\n.+)*", r"```pycon\n\g<0>\n```", text)
    return (
        text + re.sub(r"(?m)^    (\w[\w, ]*):", r"- `\1`:", arguments).replace("\n        ", "\n  ")
    ).strip()


def members(kind: type) -> Iterator[str]:
    for name, member in vars(kind).items():
        is_value = isinstance(member, property | cached_property)
        if not name.startswith("_") and (is_value or inspect.isroutine(member)) and member.__doc__:
            title = name if is_value else call(name, getattr(kind, name))
            yield f"#### `{kind.__name__}.{title}`\n\n{prose(member)}"


def sections() -> Iterator[str]:
    yield "# API reference\n\n`python docs/reference.py` builds this page from the docstrings."
    seen = set()
    for module in map(import_module, MODULES):
        yield f"## `{module.__name__}`\n\n{prose(module).splitlines()[0]}"
        own = [name for name, x in vars(module).items() if getattr(x, "__module__", None) == module.__name__]
        for name in getattr(module, "__all__", own):
            thing = getattr(module, name)
            is_code = inspect.isfunction(thing) or inspect.isclass(thing)
            if is_code and thing not in seen and not name.startswith("_") and thing.__doc__:
                seen.add(thing)
                is_called = inspect.isfunction(thing) or module.__name__ == "citezoo.priors"
                yield f"### `{call(name, thing) if is_called else name}`\n\n{prose(thing)}"
                yield from members(thing) if inspect.isclass(thing) else ()


def page() -> str:
    return "\n\n".join(sections()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
