import pytest

import citezoo
from citezoo import Document
from citezoo.corpus import read_documents, read_draft

TEI = "<TEI><teiHeader/><text><body><p>Trees [@a] unseen help [@?] ideas</p></body></text></TEI>"


@pytest.fixture
def corpus(samples):
    return citezoo.load(samples / "markdown")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.txt", "Trees [@a] unseen help [@?] ideas\n\nReferences\nZed, Z. (2001). Decoders."),
        ("notes", "Trees [@a] unseen help [@?] ideas"),
        ("b.md", "Trees [unseen](../papers/a.md) *help* [@?] ideas"),
        ("b.html", "<p>Trees <a href=a.html>unseen</a> help [@<b>?</b>] ideas"),
        ("b.rst", "Trees :doc:`a` unseen help [@?] ideas"),
        ("b.tex", r"Trees~\cite{a} unseen \emph{help} \cite{?} ideas"),
        ("b.tex", r"Trees [@a] unseen help [@?] ideas"),
        ("b.tei.xml", TEI),
        ("b.jsonl", '{"text": "Trees [@a] unseen help [@?] ideas"}'),
    ],
)
def test_a_draft_in_any_format_has_its_citations_and_spots(corpus, write, name, content):
    query = corpus.encode(read_draft(write(name, content)))
    assert [corpus.vocabulary[word] for word in query.words] == ["trees", "help", "ideas"]
    assert (query.row, query.cites.tolist(), query.mentions.tolist()) == (None, [0], [[0, 1]])
    assert (query.spots.tolist(), query.unknown_words) == ([2], ("unseen",))


def test_a_parsed_paper_cites_what_its_bibliography_lists(corpus, samples):
    query = corpus.encode(read_draft(samples / "tei/c.grobid.tei.xml"))
    assert (query.cites.tolist(), query.unknown_cites, query.year) == ([0, 1], ("Zebra stripes",), 2007)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.jsonl", '{"id": "c"}\n\n{"text": "trees", "cites": ["b", "gone"]}'),
        ("q.csv", "ID;Abstract;References\nc;;\n;trees;b, gone\n"),
    ],
)
def test_a_query_is_a_known_id_or_a_new_text(corpus, write, name, content):
    known, new = map(corpus.encode, read_documents(write(name, content)))
    assert (known.row, known.cites.tolist(), len(known.words)) == (2, [0, 1], corpus.lengths[2])
    assert (new.row, new.cites.tolist(), new.unknown_cites) == (None, [1], ("gone",))


def test_a_table_of_queries_may_hold_only_ids(write):
    assert [query.id for query in read_documents(write("q.csv", "id\na\ntwo words\n"))] == ["a", "two words"]


def test_a_known_id_keeps_its_stored_text_and_adds_what_it_cites(corpus):
    query = corpus.encode(Document("a", "ideas", cites=["b"]))
    assert (query.words.tolist(), query.cites.tolist()) == (corpus.query(0).words.tolist(), [1])


def test_queries_that_cannot_be_answered(corpus, samples, write):
    with pytest.raises(ValueError, match=r"q\.jsonl, line 1: 'z' is not in the corpus"):
        corpus.encode(read_draft(write("q.jsonl", '{"id": "z"}')))
    with pytest.raises(ValueError, match="holds 3 documents"):
        read_draft(samples / "papers.jsonl")
    with pytest.raises(ValueError, match="GROBID"):
        read_draft(write("draft.pdf", "%PDF"))
