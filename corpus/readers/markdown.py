"""Markdown with YAML front matter, read through its HTML. `[[Wiki links]]` are links too."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from markdown_it import MarkdownIt

from citezoo.corpus.document import Piece, Reference
from citezoo.corpus.readers import html
from citezoo.corpus.readers.page import Page

MAX_DEPTH = 100
FRONT_MATTER = re.compile(r"\A\s*+---[ \t]*\n(?!\n)((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]++)[^\[\]|\n]*+\|?([^\[\]\n]*+)\]\]")
ATTACHMENT = re.compile(
    r"!\[\[[^\[\]|#\n]{1,255}\.(?:png|jpe?g|gif|svg|webp|pdf)\b[^\[\]\n]{0,255}\]\]", re.IGNORECASE
)
MARKDOWN = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 2}).enable("table")


def parse(text: str) -> Page:
    front_matter = FRONT_MATTER.match(text)
    tokens = MARKDOWN.parse(text[front_matter.end() :] if front_matter else text)
    if any(token.level > MAX_DEPTH for token in tokens):
        raise ValueError(f"the markup is nested more than {MAX_DEPTH} deep")
    page = html.parse("<body>" + MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))
    page.pieces = [part for piece in page.pieces for part in _split_wiki_links(piece)]
    if front_matter:
        page.fields = {"name": page.fields.pop("title")} | _fields(front_matter[1])
    return page


def _fields(front_matter: str) -> dict[str, Any]:
    try:
        # This loader makes only strings, lists and mappings, so the id 007 keeps its zeros.
        fields = yaml.load("\n" + front_matter, yaml.BaseLoader)
    except yaml.YAMLError as error:
        line = f" in line {error.problem_mark.line + 1}" if hasattr(error, "problem_mark") else ""
        raise ValueError(f"broken front matter{line}: {getattr(error, 'problem', error)}") from None
    return fields if isinstance(fields, dict) else {}


def _split_wiki_links(piece: Piece) -> Iterator[Piece]:
    if not isinstance(piece, str):
        yield piece
        return
    first, *rest = WIKI_LINK.split(ATTACHMENT.sub(" ", piece))
    yield first
    for target, shown, prose in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        yield from (Reference((f"label:{target.strip()}",)), shown + prose)
