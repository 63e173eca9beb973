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


def without_code(source: str) -> str:
    """The text without its code blocks, mathematics, addresses and footnote marks."""
    return NOT_WORDS.sub(" ", NOT_PROSE.sub(_lead, source))


def _lead(block: re.Match[str]) -> str:
    return block["lead"] or " "
