"""The ACL Anthology Network: `acl-metadata.txt`, `acl.txt` and a plain text for each paper."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from statistics import median
from typing import Any

from citezoo.corpus.build import Reading
from citezoo.corpus.document import Document
from citezoo.corpus.recipe import ENGLISH
from citezoo.corpus.reference_list import cut_reference_list
from citezoo.corpus.source_file import File

FIELD = re.compile(r"\s*(id|author|title|venue|year) *= *\{(.*)", re.IGNORECASE)
FEWEST_WORDS = 100
FEWEST_STOP_WORDS = 0.1  # English prose has about 0.4.


def read(files: list[File], keep_unusable: bool = False) -> Reading:
    """A paper whose text is missing, nearly empty or garbled is dropped, or kept with only its title."""
    papers = _metadata(_named(files, "acl-metadata.txt"))
    texts = {file.stem: file for file in files if "papers_text" in PurePosixPath(file.name).parts}
    if not texts and not keep_unusable:
        raise ValueError(f"{files[0].where} has no papers_text with it: load the folder that holds both")
    reading = Reading(total=len(papers), links=list(_links(_named(files, "acl.txt"))))
    reading.left_out["texts without metadata"] = len(texts.keys() - {paper.id for paper in papers})

    usable = _Usable.like([_text(file) for file in list(texts.values())[:: len(texts) // 50 + 1]])

    def documents() -> Iterator[Document]:
        for paper in papers:
            file = texts.get(str(paper.id))
            text = _text(file) if file else ""
            if (fault := usable.fault(text) if file else "missing texts") is None:
                yield replace(paper, text=text)
                continue
            reading.left_out[fault] += 1
            if keep_unusable:
                yield paper
            else:
                reading.dropped.add(str(paper.id))

    reading.documents = documents()
    return reading


def _named(files: list[File], name: str) -> File:
    found = [file for file in files if PurePosixPath(file.name).name == name]
    if not found:
        raise ValueError(f"{files[0].where} has no {name} with it: load the folder that holds both")
    return found[-1]  # The latest, where releases lie side by side.


def _metadata(file: File) -> list[Document]:
    records: list[dict[str, str]] = []
    name = ""
    for where, line in file.lines("latin-1"):
        found = FIELD.match(line.removeprefix("ï»¿"))
        if found and (name := found[1].lower()) == "id":
            records.append({"where": where})
        if not records:
            raise ValueError(f"{where}: a record should open with id = {{...}}")
        # A long value runs on over the next lines.
        records[-1][name] = found[2] if found else f"{records[-1][name]} {line}"
    return [_paper(record) for record in records]


def _paper(record: dict[str, str]) -> Document:
    fields: dict[str, Any] = {
        name: html.unescape(value.strip().removesuffix("}")) for name, value in record.items()
    }
    return Document(authors=fields.pop("author", "").split(";"), **fields)


def _links(file: File) -> Iterator[tuple[str, str]]:
    for where, line in file.lines():
        citing, arrow, cited = line.partition("==>")
        if not arrow:
            raise ValueError(f"{where}: expected CITING ==> CITED")
        yield citing.strip(), cited.strip()


def _text(file: File) -> str:
    return file.read_document().decode("utf-8-sig", errors="replace")


@dataclass(frozen=True)
class _Usable:
    """The least that a paper's text must have."""

    words: float
    stop_words: float

    @classmethod
    def like(cls, sample: list[str]) -> "_Usable":
        """Less is asked where the usual text is short, or is not English prose."""
        words = median(len(text.split()) for text in sample or [""])
        stop_words = median(map(_stop_word_share, sample or [""]))
        return cls(min(FEWEST_WORDS, words / 10), FEWEST_STOP_WORDS * (stop_words > 2 * FEWEST_STOP_WORDS))

    def fault(self, text: str) -> str | None:
        if len(text) < 20_000 and len(cut_reference_list(text)[0].split()) < max(self.words, 1):
            return "empty texts"
        return "garbled texts" if _stop_word_share(text) < self.stop_words else None


def _stop_word_share(text: str) -> float:
    step = max(len(text) // 8, 400)
    sample = " ".join(text[at : at + 400] for at in range(0, len(text), step)).lower().split()
    return sum(len(word) > 1 and word in ENGLISH for word in sample) / max(len(sample), 1)
