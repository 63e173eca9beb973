"""reStructuredText, with Sphinx's `:doc:`, `:ref:` and `:pep:` roles and its `toctree` as links."""

import re
import textwrap
from functools import cache
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers import rst
from docutils.parsers.rst import states

from citezoo.corpus.document import Reference
from citezoo.corpus.readers.page import Page

TITLED = re.compile(r"(.*?)\s*<([^<>]*)>", re.DOTALL)
LINK_ROLES = {"doc": "{}", "ref": "label:{}", "pep": "pep:{}", "pep-reference": "pep:{}"}
NOT_PROSE = (
    nodes.comment,
    nodes.doctest_block,
    nodes.math_block,
    nodes.raw,
    nodes.substitution_definition,
    nodes.label,
)
DIRECTIVE = re.compile(r"\.\. +([\w:-]+)::.*\n?((?: +:.*\n?)*)")


class Inliner(states.Inliner):
    """Knows every role, without touching docutils' global register of them."""

    # docutils reads its patterns from the class's own namespace, not from its bases.
    locals().update({name: value for name, value in vars(states.Inliner).items() if isinstance(value, str)})

    def interpreted(self, rawsource: str, text: str, role: str, lineno: int) -> tuple[list, list]:
        text = utils.unescape(text)
        titled = TITLED.fullmatch(text)
        title, target = titled.groups() if titled else ("", text)
        if (form := LINK_ROLES.get(role.lower())) is not None:
            return [nodes.reference(rawsource, title, refuri=form.format(target))], []
        return [nodes.inline(rawsource, "" if role == "math" else title or text)], []


@cache
def _parser() -> tuple[rst.Parser, Any]:
    settings = frontend.get_default_settings(rst.Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5
    settings.syntax_highlight = "none"
    settings.line_length_limit = 100_000
    return rst.Parser(inliner=Inliner()), settings


def _tree(text: str) -> nodes.document:
    parser, settings = _parser()
    tree = utils.new_document("page", settings)
    parser.parse(text, tree)
    if not tree.children[1:] and "line-length-limit" in tree.astext():
        raise ValueError(f"a line of reST may have at most {settings.line_length_limit:,} characters")
    return tree


def parse(text: str) -> Page:
    tree, page = _tree(text), Page()
    targets = [target for target in tree.findall(nodes.target) if not target.get("anonymous")]
    page.labels = [name for target in targets if "refuri" not in target for name in target["names"]]
    addresses = {name: target.get("refuri") for target in targets for name in target["names"]}
    anonymous = (target.get("refuri") for target in tree.findall(nodes.target) if target.get("anonymous"))
    for link in tree.findall(nodes.reference):
        if "refuri" not in link:
            link["refuri"] = (
                next(anonymous, None) if link.get("anonymous") else addresses.get(link.get("refname"))
            )
    if title := tree.next_node(nodes.title):
        page.fields["title"] = title.astext()
    if metadata := next((part for part in tree.findall(nodes.field_list) if _opens_page(part)), None):
        page.fields |= {field[0].astext(): field[1].astext() for field in metadata.children}
        metadata.clear()
    _collect(tree, page)
    return page


def _opens_page(part: nodes.Element) -> bool:
    return part.parent.index(part) <= 1 and isinstance(part.parent, nodes.document | nodes.section)


def _collect(node: Any, page: Page) -> None:
    if isinstance(node, nodes.Text):
        page.pieces.append(node.astext())
    elif isinstance(node, nodes.system_message):
        if source := node.next_node(nodes.literal_block):
            _unknown_directive(source.astext(), page)
    elif isinstance(node, nodes.literal_block) and not node.next_node(nodes.reference):
        return
    elif not isinstance(node, NOT_PROSE):
        if isinstance(node, nodes.reference) and node.get("refuri"):
            page.pieces.append(Reference((node["refuri"],)))
            if node.astext() == node["refuri"]:
                return
        for child in node.children:
            _collect(child, page)
        if not isinstance(node, nodes.Inline):
            page.pieces.append("\n")


def _unknown_directive(source: str, page: Page) -> None:
    """Sphinx's directives are errors to docutils, but most of them hold prose."""
    if not (opening := DIRECTIVE.match(source)):
        return
    body = textwrap.dedent(source[opening.end() :])
    if opening[1] == "toctree":
        for entry in filter(None, map(str.strip, body.splitlines())):
            titled = TITLED.fullmatch(entry)
            page.pieces.append(Reference((titled[2] if titled else entry,)))
    elif not re.search("code|include|raw|test|ipython|plot|math|graphviz|productionlist", opening[1]):
        _collect(_tree(body), page)
