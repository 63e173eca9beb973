"""Every reader gives the same corpus of the same three papers, from a file, a folder or an archive."""

import gzip
import json
import shutil

import pytest
from support.reading import links, marked, words

import citezoo

WITH_MENTIONS = ["papers.jsonl", "s2orc.jsonl", "html", "markdown", "rst", "jats", "tei"]
WITHOUT_MENTIONS = ["papers.csv", "scopus.csv", "wos.txt", "openalex.jsonl"]


def by_year(corpus):
    return [id for _, id in sorted(zip(corpus.years, corpus.ids, strict=True))]


@pytest.mark.parametrize("name", WITH_MENTIONS + WITHOUT_MENTIONS)
def test_a_format_gives_the_words_links_and_metadata(samples, name):
    corpus = citezoo.load(samples / name)
    a, b, c = by_year(corpus)
    assert links(corpus) == {(b, a), (c, a), (c, b)}
    assert corpus.left_out == {"dangling links": 1}
    assert " ".join(words(corpus, a)) == "lexical heads statistical grammars trees need heads naïve"
    assert corpus.titles[corpus.row(b)] == "Tuning weights for machine translation"
    assert corpus.authors[corpus.row(b)] == ("Brück, Bo", "Cole, Cy")
    assert sorted(corpus.years) == [1999, 2003, 2007]
    here = [f"@{id} " if name in WITH_MENTIONS else "" for id in corpus.ids]
    assert marked(corpus, b).endswith(f"translation parsers help {here[corpus.row(a)]}alignment")
    both = "".join(here[row] for row in sorted(map(corpus.row, (a, b))))
    assert marked(corpus, c) == f"open toolkit phrase decoding decoders borrow {both}ideas"


@pytest.mark.parametrize("kind", ["zip", "gztar", "xztar"])
@pytest.mark.parametrize("name", ["html", "tei", "linqs"])
def test_an_archive_reads_like_its_folder(samples, tmp_path, name, kind):
    archive = shutil.make_archive(tmp_path / "数据 (copy)", kind, samples, name)
    assert citezoo.load(archive).fingerprint == citezoo.load(samples / name).fingerprint


@pytest.mark.parametrize("name", ["papers.jsonl", *WITHOUT_MENTIONS])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_compressed_windows_file_reads_like_a_clean_one(samples, write, name, encoding):
    content = ("\n" + (samples / name).read_text("utf-8")).replace("\n", "\r\n").encode(encoding)
    path = write(f"{name.upper()}.gz", gzip.compress(content))
    assert citezoo.load(path).fingerprint == citezoo.load(samples / name).fingerprint


@pytest.mark.parametrize("name", ["papers.jsonl", "openalex.jsonl"])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [list, lambda records: {"meta": {}, "results": records}])
def test_json_may_be_one_array(samples, write, name, indent, wrap):
    records = [json.loads(line) for line in (samples / name).read_text("utf-8").splitlines()]
    path = write("all.json", json.dumps(wrap(records), indent=indent))
    assert citezoo.load(path).fingerprint == citezoo.load(samples / name).fingerprint


def test_native_records_with_foreign_ids_stay_native(write):
    record = {"id": "https://openalex.org/W1", "display_name": "Pie", "text": "apple", "acl_id": "P99"}
    corpus = citezoo.load(write("a.jsonl", json.dumps(record)))
    assert (corpus.notes["format"], corpus.vocabulary) == ("jsonl", ("apple", "pie"))


def test_linqs_lines_are_cited_then_citing(samples):
    corpus = citezoo.load(samples / "linqs")
    assert links(corpus) == {("b", "a"), ("007", "a"), ("007", "b")}
    assert (words(corpus, "a"), words(corpus, "007")) == (["w0", "w2"], [])
    assert corpus.labels == ("Trees", "Words", "Words")
    assert corpus.left_out == {"duplicate links": 1, "self links": 1, "dangling links": 1}


def test_the_aan_layout(write, tmp_path):
    prose = "We study the parsing of a sentence with all of its trees. " * 20
    papers = {"P1": ("M&uuml;ller, Ann", 1999), "P2": ("Brown, Bo", 2003), "P3": ("Cole, Cy", 2004)}
    records = [
        f"id = {{{id}}}\nauthor = {{{author}}}\ntitle = {{Caf\xe9\n number {id}}}\nyear = {{{year}}}\n"
        for id, (author, year) in papers.items()
    ]
    write("release/acl-metadata.txt", "\n".join(records).encode("latin-1"))
    write("release/acl.txt", "P2 ==> P1\nP2 ==> P2\nP3 ==> P1\nP2 ==> P9\n")
    write("papers_text/P1.txt", prose)
    write(
        "papers_text/P2.txt", f"{prose} Heads help (Müller, 1999) too.\nReferences\nA. Müller. 1999. Zebra."
    )
    write("papers_text/P3.txt", "Page 1")
    corpus = citezoo.load(tmp_path)
    assert (corpus.ids, corpus.titles[0]) == (("P1", "P2"), "Café number P1")
    assert marked(corpus, "P2").endswith("trees heads help @P1")
    reasons = ["empty texts", "links of dropped documents", "self links", "dangling links"]
    assert corpus.left_out == dict.fromkeys(reasons, 1)
    assert ("P3", "P1") in links(citezoo.load(tmp_path, keep_unusable=True))
    for id in papers:
        write(f"papers_text/{id}.txt", "short texts throughout")
    assert len(citezoo.load(tmp_path)) == 3


def test_proposals_link_by_role_and_lose_their_code(write, tmp_path):
    headers = "PEP: {0}\nTitle: Plan\nAuthor: Ann Abel <a@example.org>, Bo Brown\nCreated: 05-Jul-2001\n\n"
    body = "1. Like this::\n\n       hidden = code\n\n   Prose resumes at :pep:`layout <1#top>` today.\n"
    write("peps/pep-0001.rst", headers.format(1))
    write("peps/pep-0008.rst", headers.format(8) + body)
    write("tests/pep-9002.rst", "Not a proposal")
    corpus = citezoo.load(tmp_path)
    assert marked(corpus, "pep-0008") == "plan prose resumes @pep-0001 layout today"
    assert (corpus.authors[0], corpus.years) == (("Ann Abel", "Bo Brown"), (2001, 2001))


@pytest.mark.parametrize("name", ["jats", "tei", "s2orc.jsonl"])
def test_a_marked_up_reference_list_can_be_left_in(samples, name):
    assert "zebra" not in citezoo.load(samples / name).vocabulary
    assert "zebra" in citezoo.load(samples / name, keep_references=True).vocabulary


def test_a_set_of_jats_articles_in_one_file(samples, write):
    articles = [path.read_text("utf-8").split("\n", 2) for path in sorted((samples / "jats").iterdir())]
    body = "".join(article[2] for article in articles)
    path = write("set.xml", f"{articles[0][1]}<pmc-articleset>{body}</pmc-articleset>")
    assert citezoo.load(path).fingerprint == citezoo.load(samples / "jats").fingerprint


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.jsonl",
            '{"id": 1, "text": "x"}\n\n{"id": "1", "text": "y"}',
            r"line 3: duplicate id '1'.*line 1",
        ),
        ("a.jsonl", '{"id": 1, "text": "x"}\n{"id": 2, "text": "y', "line 2: broken JSON"),
        ("a.jsonl", '{"text": "x"}', "line 1: the id is missing"),
        ("a.jsonl", '{"id": 1, "prose": "x"}', "line 1: the text is missing.*prose"),
        ("a.jsonl", '{"id": 1, "text": ["x"]}', "line 1: text should be text"),
        ("a.jsonl", '{"id": 1, "text": "x", "year": "soon"}', "line 1: year should have four digits"),
        ("a.jsonl", '{"id": 1, "text": "x"}\n7', "line 2: a record should be a JSON object"),
        ("a.jsonl", b'\n{"id": 1, "text": "caf\xe9"}', "line 2: not UTF-8"),
        ("a.jsonl", "", "holds no documents"),
        ("a.json", '[\n{"id": 1,\n"text": }]', "line 3: broken JSON"),
        ("a.json", '{"id": "https://openalex.org/W1", "authorships": 3}', "line 1: broken OpenAlex record"),
        ("a.json", '{"paper_id": "1", "_pdf_hash": "", "body_text": [3]}', "line 1: broken S2ORC record"),
        ("a.xml", "<article>\n<body>\n</article>", "line 3: broken XML"),
        ("a.txt", "FN Web of Science\nPT J\nTI Cut off\nPT J\nER\n", "line 2: this record has no ER"),
        ("a.md", "---\ntitle: a\nyear: [\n---\n", "broken front matter in line 4"),
        ("a.content", "a 0 1 x\nb 0 x\n", "line 2: expected an id, 2 word flags"),
        ("a.pdf", "%PDF", "GROBID"),
    ],
)
def test_a_broken_record_is_reported_with_its_file_and_line(write, name, content, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        citezoo.load(write(name, content))


def test_a_folder_of_two_formats_needs_a_choice(samples, tmp_path):
    for name in ("papers.csv", "papers.jsonl"):
        shutil.copy(samples / name, tmp_path)
    with pytest.raises(ValueError, match="holds both"):
        citezoo.load(tmp_path)
    assert "papers.csv" in citezoo.load(tmp_path, format="jsonl").notes["not read"]
