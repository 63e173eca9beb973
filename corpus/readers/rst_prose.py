"""Strip reST down to prose and roles in one pass, for sources that link only through roles.

This is some twenty times as fast as a full parse, which reST pages with hyperlink targets still need.
"""

import re

INDENTED = r"(?:\n(?P={0})[ \t]+.*|\n[ \t]*$)*+"
NOT_PROSE = re.compile(
    r"^ *>>>.*(?:\n *\S.*)*+"  # Example code and its output.
    r"|^(?P<a> *)\.\. (?:math|plot|code|code-block|image|raw|version\w+|deprecated)::.*"
    + INDENTED.format("a")
    + r"|^ *\.\. (?:[\w-]+::|_.*)"  # Other directives hold prose; hyperlink targets do not.
    + r"|^(?P<b> *+)(?P<lead>.*)::$"  # A literal block, after the line that leads to it.
    + INDENTED.format("b"),
    re.MULTILINE,
)
NOT_WORDS = re.compile(r":math:`[^`]*`|https?://[^\s>`]+|\[#?[\w-]*\]_")
LIST_MARKER = re.compile(r"(?:[-*+]|\(?(?:\d+|#)[.)]) +")


def without_code(source: str, keep: re.Pattern[str] | None = None) -> str:
    """The text without its code blocks, mathematics, addresses and footnote marks.

    What matches `keep` stays even where it stands in code.
    """

    def prose_of(block: re.Match[str]) -> str:
        code, after = _split_block(block)
        kept = [found[0] for found in keep.finditer(code)] if keep else []
        return " ".join([block["lead"] or "", *kept, NOT_PROSE.sub(prose_of, after)])

    return NOT_WORDS.sub(" ", NOT_PROSE.sub(prose_of, source))


def _split_block(block: re.Match[str]) -> tuple[str, str]:
    """The code of a block, and the rest of the list item that it stands in, which is indented too."""
    if block["lead"] is None:
        return block[0], ""
    body = block.string[block.end("lead") : block.end()]
    marker = LIST_MARKER.match(block["lead"])
    rest = marker and re.search(rf"\n {{0,{len(block['b']) + marker.end()}}}\S", body)
    return (body[: rest.start()], body[rest.start() :]) if rest else (body, "")
