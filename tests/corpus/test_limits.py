"""Limits on size and nesting, and sources that point outside themselves."""

import gzip
import io
import shutil
import tarfile
import zipfile
from pathlib import Path

import openpyxl
import pytest

import citezoo
from citezoo.corpus import source_file, sources

RECORD = b'{"id": "a", "text": "' + b"apple " * 100_000 + b'"}\n'


def test_an_archive_neither_writes_nor_follows_a_name_outside_itself(write, tmp_path):
    secret = write("secret.txt", "zebra")
    path = write("deep/pages.tar", b"")
    with tarfile.open(path, "w") as archive:
        for name in ("../escaped.txt", str(tmp_path / "absolute.txt")):
            member = tarfile.TarInfo(name)
            member.size = 5
            archive.addfile(member, io.BytesIO(b"apple"))
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(secret)
        archive.addfile(link)
    assert citezoo.load(path).vocabulary == ("apple",)
    assert {file for file in tmp_path.rglob("*") if file.is_file()} == {secret, path}


def test_xml_and_rst_include_no_other_file(write):
    secret = write("secret", "zebra")
    dtd = write("local.dtd", '<!ENTITY inner "zebra">')
    doctype = f'<!DOCTYPE article SYSTEM "{dtd.as_uri()}" [<!ENTITY outer SYSTEM "{secret.as_uri()}">]>'
    xml = write("a.xml", f"{doctype}<article><body><p>apple &outer; &inner;</p></body></article>")
    rst = write("a.rst", f"apple\n\n.. include:: {secret}\n\n.. csv-table::\n   :file: {secret}\n")
    assert citezoo.load(xml).vocabulary == citezoo.load(rst).vocabulary == ("apple",)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"id": "a", "text": ' + "[" * 200_000),
        ("a.xml", "<article>" + "<sec>" * 300 + "</sec>" * 300 + "</article>"),
        ("a.html", "<div>" * 6000),
        ("a.md", ">" * 200 + " apple"),
        ("a.md", "---\nid: " + "[" * 600 + "]" * 600 + "\n---\n"),
        ("a.rst", "- " * 400 + "apple"),
    ],
    ids=["json", "xml", "html", "markdown", "yaml", "rst"],
)
def test_deep_nesting_is_refused(write, name, content):
    with pytest.raises(ValueError, match=f"{name}.*(deep|depth)"):
        citezoo.load(write(name, content))


@pytest.mark.parametrize("kind", ["gz", "zip", "gztar", "xlsx"])
def test_what_unpacks_to_far_more_than_its_size_is_refused(write, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(sources, "ALWAYS_ALLOWED", 1000)
    monkeypatch.setattr(sources, "MAX_RATIO", 20)
    if kind == "gz":
        path = write("a.jsonl.gz", gzip.compress(RECORD))
    elif kind == "xlsx":
        openpyxl.Workbook().save(path := tmp_path / "a.xlsx")
        with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as book:
            book.writestr("xl/sharedStrings.xml", RECORD)
    else:
        path = shutil.make_archive(tmp_path / "packed", kind, write("in/a.jsonl", RECORD).parent)
    with pytest.raises(ValueError, match="unpacks to over 20 times"):
        citezoo.load(path)


@pytest.mark.parametrize("name", ["a.jsonl", "a.html", "a.csv"])
def test_an_oversized_document_is_refused(write, monkeypatch, name):
    monkeypatch.setattr(source_file, "MAX_DOCUMENT", 1000)
    with pytest.raises(ValueError, match=f"{name}.*may have at most"):
        citezoo.load(write(name, RECORD))


def test_too_many_files_are_refused(samples, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILES", 2)
    with pytest.raises(ValueError, match="more than 2 files"):
        citezoo.load(samples / "html")


@pytest.mark.parametrize(
    ("kind", "suffix"), [("zip", "zip"), ("gztar", "tgz"), ("xztar", "txz"), ("bztar", "tar.bz2")]
)
def test_a_cut_off_archive_is_refused(samples, tmp_path, write, kind, suffix):
    content = Path(shutil.make_archive(tmp_path / "whole", kind, samples / "tei")).read_bytes()
    with pytest.raises(ValueError, match="damaged or incomplete"):
        citezoo.load(write(f"cut.{suffix}", content[: len(content) * 2 // 3]))


def test_an_unknown_compression_is_named(write, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.md", "apple")
        archive.infolist()[0].compress_type = 9
    with pytest.raises(ValueError, match="unpack it first"):
        citezoo.load(path)


def test_hidden_files_are_not_documents(write, tmp_path):
    for name in ("a.md", "._a.md", "__MACOSX/a.md", ".git/b.md"):
        write(name, "apple")
    assert citezoo.load(tmp_path).ids == ("a",)
