"""The prose of a LaTeX file. Its `\\cite` keys are ids, and `\\cite{?}` or `\\cite{}` asks for a citation."""

import re

from citezoo.corpus.document import Reference
from citezoo.corpus.markers import WANTED
from citezoo.corpus.readers.page import Page

OPTIONS = r"\*?(?:\[[^\[\]]*\]){0,2}"
COMMENT = re.compile(r"(?<!\\)%.*")
TITLE = re.compile(rf"\\title{OPTIONS}\{{((?:[^{{}}]|\{{[^{{}}]*\}})*+)\}}")
CITE = re.compile(rf"\\(?!nocite)[a-zA-Z]{{0,10}}[cC]ite[a-zA-Z]{{0,10}}{OPTIONS}\{{([^{{}}]*)\}}")
NOT_PROSE = re.compile(
    r"\\begin\{(equation|align|eqnarray|gather|multline|tabular|tikzpicture|verbatim|lstlisting|thebibliography)"
    r"(?s:.*?)(?:\\end\{\1\*?\}|\Z)"
    r"|\\[\\$]|\$\$[^$]*\$\$|\$[^$]*\$|\\\[(?s:.*?)(?:\\\]|\Z)|\\\((?s:.*?)(?:\\\)|\Z)"
    r"|\\(?:begin|end|label|\w{0,5}ref|url|input|include\w*|bibliography\w*|nocite|usepackage|[vh]space)"
    rf"{OPTIONS}\{{[^{{}}]*\}}(?:\[[htbpH!]+\])?"
)
COMMAND = re.compile(r"\\[a-zA-Z]+\*?|~")
ACCENT_OR_BRACE = re.compile(r"\\[\"'`^~]|[{}]")


def parse(text: str) -> Page:
    text = COMMENT.sub("", text)
    title = TITLE.search(text)
    page = Page(fields={"title": _words(title[1])} if title else {})
    body = text.split(r"\begin{document}", 1)[-1].partition(r"\end{document}")[0]
    first, *rest = CITE.split(NOT_PROSE.sub(" ", body))
    page.pieces.append(_words(first))
    for keys, prose in zip(rest[::2], rest[1::2], strict=True):
        cited = [key.strip() for key in keys.split(",") if key.strip(" ?")]
        page.pieces += [Reference((f"label:{key}",)) for key in cited] or [WANTED]
        page.pieces.append(_words(prose))
    return page


def _words(source: str) -> str:
    return ACCENT_OR_BRACE.sub("", COMMAND.sub(" ", source.replace("\\~", "")))
