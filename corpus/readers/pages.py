"""A document a file: HTML, Markdown, reST, LaTeX or plain text. A link's place is its mention."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from typing import Any

from citezoo.corpus import values
from citezoo.corpus.build import Reading
from citezoo.corpus.columns import DOCUMENT_COLUMNS, choose_columns
from citezoo.corpus.document import Document, Piece
from citezoo.corpus.markers import WANTED, with_markers
from citezoo.corpus.readers import CRAWLED
from citezoo.corpus.readers.addresses import Address, keys, label_key, web_keys, without_suffix
from citezoo.corpus.readers.page import Page, located
from citezoo.corpus.source_file import File

PARSERS = {".md": "markdown", ".markdown": "markdown", ".rst": "rst", ".tex": "latex"}
HTML = re.compile(r"\.[xs]?html?$", re.IGNORECASE)


def read(files: list[File], encoding: str | None = None) -> Reading:
    """An id is the page's own `id` field, or else its path without the suffix, or its URL in a crawl."""
    root = posixpath.commonpath([posixpath.dirname(file.name).lstrip("/") for file in files])
    root += "/" * bool(root)
    paths = [file.name.lstrip("/").removeprefix(root) for file in files]
    urls = [_crawled_url(path) for path in paths]
    names = [without_suffix(path) for path in paths]
    times = Counter(names)
    reading = Reading(total=len(files))

    def documents() -> Iterator[Document]:
        taken: set[str] = set()
        for file, path, url, name in zip(files, paths, urls, names, strict=True):
            document = read_page(file, Address(path, root, url), encoding, reading)
            if url:
                # A crawler may have saved a page twice. Both are documents, but links lead to the first.
                aliases = [alias for alias in document.aliases if alias not in taken]
                yield replace(document, id=path if url in taken else url, aliases=aliases)
                taken.update([url, *aliases])
            else:
                yield replace(document, id=document.id or (name if times[name] == 1 else path))

    reading.documents = documents()
    return reading


def read_page(file: File, address: Address, encoding: str | None, reading: Reading) -> Document:
    """One page, which has an id only if it states one."""
    with located(file.where):
        if HTML.search(file.name) or address.url:
            from citezoo.corpus.readers import html

            page = html.parse(html.decode(file.read_document(), encoding))
        elif file.suffix in PARSERS:
            parser = import_module(f"citezoo.corpus.readers.{PARSERS[file.suffix]}")
            page = parser.parse(file.read_text(encoding))
        else:
            return Document(
                text=file.read_text(encoding), aliases=_aliases(Page(), address), where=file.where
            )
        aliases = _aliases(page, address)
        if address.url:
            page.fields |= _crawl_fields(file.name)
        if re.match("https?://", page.base):
            address = replace(address, url=page.base)
        reading.left_out["navigation links"] += page.navigation
        pieces = list(with_markers(_followed(page.pieces, address)))
        return Document(**_metadata(page.fields), aliases=aliases, pieces=pieces, where=file.where)


def _followed(pieces: list[Piece], address: Address) -> Iterator[Piece]:
    for piece in pieces:
        if isinstance(piece, str) or piece == WANTED:
            yield piece
        elif reference := address.follow(piece.ids[0]):
            yield reference


def _aliases(page: Page, address: Address) -> list[str]:
    if address.url:
        return list(web_keys(address.url))
    path, name = address.path, posixpath.basename(address.path)
    aliases = [path, without_suffix(path), name, without_suffix(name), *keys(path)]
    aliases += map(label_key, [name, *page.labels])
    if page.canonical:
        aliases += web_keys(page.canonical)
    if re.match("https?://", page.base):
        aliases += web_keys(posixpath.join(posixpath.dirname(page.base), name))
    return aliases


def _metadata(fields: dict[str, Any]) -> dict[str, Any]:
    chosen = choose_columns(fields, {**DOCUMENT_COLUMNS, "id": "id"}, None)
    metadata = {field: fields[name] for field, name in chosen.items() if field not in ("text", "year")}
    # Pages list several categories, and write dates in any way. Neither should stop the reading.
    if isinstance(metadata.get("label"), list):
        metadata["label"] = next(iter(metadata["label"]), None)
    return metadata | {"year": values.any_year(fields.get(chosen.get("year", "")))}


def _crawled_url(path: str) -> str:
    """WebKB names a file by its URL, with "^" for "/". Unpacked on Windows, it has "_" for the colon."""
    found = CRAWLED.search(path)
    return f"{found[1]}://{path[found.end() :].replace('^', '/')}" if found else ""


def _crawl_fields(name: str) -> dict[str, str]:
    """WebKB keeps a page in CLASS/UNIVERSITY."""
    folders = name.split("/")[:-1][-2:]
    return dict(zip(("label", "venue"), folders, strict=False))
