"""The corpus itself: tokens, contexts, graphs, the recipe and saving."""

import dataclasses
import zipfile

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.reading import links, marked, words

import citezoo
from citezoo import Corpus, Document
from citezoo.corpus import storage
from citezoo.corpus.recipe import Recipe
from citezoo.corpus.scan import Scanner


@pytest.fixture
def corpus(samples):
    return citezoo.load(samples / "papers.jsonl", stem=True, radius=2)


def test_tokens_are_kept_as_given_and_bad_links_are_counted():
    corpus = Corpus.from_tokens([["The", "a", "a"], [], ["7"]], links=[(0, 1), (0, 1), (1, 1), (1, 2)])
    assert (words(corpus, "0"), corpus.lengths.tolist()) == (["The", "a", "a"], [3, 0, 1])
    assert links(corpus) == {("0", "1"), ("1", "2")}
    assert corpus.left_out == {"duplicate links": 1, "self links": 1}
    assert corpus.encode("a The unseen").words.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tokens": []}, "at least one document"),
        ({"tokens": ["a b"]}, "list of tokens"),
        ({"links": [(0, 2)]}, "between 0 and 1"),
        ({"links": [(-1, 0)]}, "between 0 and 1"),
        ({"links": [(0.5, 1)]}, "whole numbers"),
        ({"mentions": [(0, 1, 2)]}, "position 2"),
        ({"ids": ["x", "x"]}, "duplicate id"),
        ({"years": [2010]}, "each of the 2"),
        ({"radius": -1}, "radius"),
    ],
)
def test_nothing_out_of_bounds_gets_into_a_corpus(arguments, message):
    with pytest.raises(ValueError, match=message):
        Corpus.from_tokens(**{"tokens": [["a"], ["b"]]} | arguments)


def test_the_arrays_cannot_be_changed_afterwards(corpus):
    mine = corpus.words.copy()
    other = dataclasses.replace(corpus, words=mine)
    mine[:] = 10**6
    assert other.fingerprint == corpus.fingerprint
    with pytest.raises(ValueError, match="read-only"):
        other.words[0] = 1


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2), st.integers(0, 8)), max_size=6),
    st.integers(0, 9),
)
def test_a_token_goes_to_a_citation_at_the_nearest_spot(mentions, radius):
    tokens = [[f"{row} {at}" for at in range(8)] for row in range(3)]
    corpus = Corpus.from_tokens(tokens, mentions=mentions).with_radius(radius)
    contexts = corpus.contexts()
    cited = dict(zip(contexts.near.word.tolist(), contexts.cited.tolist(), strict=True))
    assert sorted([*contexts.plain.word, *contexts.near.word]) == list(range(24))
    for word, (row, at) in enumerate(np.ndindex(3, 8)):
        near = [(abs(at + 0.5 - spot), spot, to) for source, to, spot in mentions if source == row != to]
        allowed = {to for away, spot, to in near if (away, spot) == min(near)[:2] and away < radius}
        assert cited.get(word) in (allowed or {None})
    with_context = set(zip(contexts.near.document.tolist(), contexts.cited.tolist(), strict=True))
    assert (
        set(map(tuple, contexts.bare_links.tolist())) == set(map(tuple, corpus.links.tolist())) - with_context
    )


def test_citations_at_one_spot_share_its_tokens_evenly():
    corpus = Corpus.from_tokens([list("abcdefgh"), [], []], mentions=[(0, 1, 4), (0, 2, 4)], radius=3)
    assert np.bincount(corpus.contexts().cited).tolist() == [0, 3, 3]


def test_a_networkx_round_trip_loses_nothing(corpus):
    graph = corpus.to_networkx()
    assert set(graph.edges) == links(corpus)
    back = Corpus.from_networkx(graph)
    assert [marked(back, id) for id in back.ids] == [marked(corpus, id) for id in corpus.ids]
    for name in ("ids", "titles", "authors", "years", "dois", "radius", "recipe"):
        assert getattr(back, name) == getattr(corpus, name)


def test_a_graph_of_texts():
    graph = nx.Graph([(1, 2)])
    graph.add_node(1, abstract="Apples [@2] grow", year=2010.0)
    corpus = citezoo.load(graph)
    assert (links(corpus), marked(corpus, "1")) == ({("1", "2"), ("2", "1")}, "apples @2 grow")
    assert corpus.years == (2010, None)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "naïve final running word2vec пирог 北 京"),
        ({"stem": True}, "naïv final run word2vec пирог 北 京"),
        ({"stop_words": "none"}, "the naïve final running word2vec пирог 北 京"),
        ({"stop_words": ["FINAL", "北"]}, "the naïve running word2vec пирог 京"),
        ({"tokenizer": lambda text: text.split()[:1]}, "The"),
    ],
)
def test_a_query_is_tokenized_as_the_corpus_was(options, expected):
    text = "The NAI\u0308VE—ﬁnal run\u00adning, word2vec 42 x ПИРОГ 北京"
    corpus = citezoo.load({"a": text}, **options)
    assert marked(corpus, "a") == expected
    assert corpus.encode(text).words.tolist() == corpus.words.tolist()


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.text("aB7 _-'.éß\u0308\u00a0\u00ad北ﬁ", max_size=20))
def test_the_fast_scanner_agrees_with_the_recipe(text):
    scanner = Scanner(Recipe())
    found = np.frombuffer(scanner.scan(Document(text=text)).words, np.int32)
    assert [list(scanner.vocabulary)[word] for word in found] == Recipe().tokenize(text)


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        ({}, "rare common @b pair"),
        ({"min_documents": 2}, "common @b pair"),
        ({"max_share": 0.7}, "rare @b pair"),
        ({"max_words": 1}, "common @b"),
    ],
)
def test_frequency_limits_move_the_mentions_with_the_words(limit, expected):
    texts = {"c": "common", "a": "rare common [@b] pair", "b": "common pair"}
    assert marked(citezoo.load(texts, **limit), "a") == expected
    assert marked(citezoo.load(citezoo.load(texts), **limit), "a") == expected


def test_empty_and_garbled_texts_keep_their_rows_and_links():
    corpus = citezoo.load([Document("a", "", cites=["b"]), Document("b", "\ufffd\x01" * 30 + "xy [@a]")])
    assert links(corpus) == {("a", "b"), ("b", "a")}
    summary = corpus.summary()
    assert (summary["empty_documents"], summary["links_with_context"]) == (2, 0)
    assert summary["left_out"] == {"garbled_texts": 1}


@pytest.mark.parametrize(
    "options", [{"min_documents": 0}, {"max_share": 2}, {"stop_words": "dutch"}, {"stemm": 1}]
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        citezoo.load({"a": "apple"}, **options)


def test_a_saved_corpus_reopens_whole(corpus, tmp_path):
    corpus.save(tmp_path / "saved")
    back = citezoo.load(tmp_path / "saved")
    assert (back.fingerprint, repr(back)) == (corpus.fingerprint, repr(corpus))
    assert [back.vocabulary[word] for word in back.encode("Decoded trees").words] == ["decod", "tree"]
    assert back.with_radius(3).fingerprint != corpus.fingerprint


def test_an_own_tokenizer_is_never_saved_but_is_recognised(tmp_path):
    citezoo.load({"a": "Apple pie"}, tokenizer=str.split).save(path := tmp_path / "saved")
    with pytest.raises(ValueError, match="attach_tokenizer"):
        citezoo.load(path).encode("pie")
    with pytest.raises(ValueError, match="not the tokenizer"):
        citezoo.load(path, tokenizer=list)
    assert citezoo.load(path, tokenizer=str.split).encode("pie").words.tolist() == [1]


def test_a_damaged_corpus_is_refused(corpus, tmp_path, write):
    corpus.save(path := tmp_path / "saved")
    content = path.read_bytes()
    at = content.index(corpus.words.tobytes())
    for damaged in (content[:200], content[:-30], content[:at] + b"\1" + content[at + 1 :]):
        with pytest.raises(ValueError, match="damaged"):
            citezoo.load(write("other", damaged))


def test_a_newer_format_asks_for_an_upgrade(corpus, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(storage, "VERSION", storage.VERSION + 1)
        corpus.save(tmp_path / "saved")
    with pytest.raises(ValueError, match="newer citezoo"):
        Corpus.load(tmp_path / "saved")


def test_a_failed_save_leaves_the_old_file(corpus, tmp_path, monkeypatch):
    corpus.save(path := tmp_path / "saved")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(zipfile.ZipFile, "writestr", lambda *_: 1 / 0)
        corpus.with_radius(7).save(path)
    assert (list(tmp_path.iterdir()), Corpus.load(path).radius) == ([path], 2)


def test_the_notebook_view_escapes_what_the_user_wrote(write):
    page = citezoo.load(write("t.csv", "id,text,<script>\n1,apple,x\n"))._repr_html_()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_a_concordance_shows_each_mention_and_stops_at_the_documents_ends():
    tokens = [list("abcde"), list("fg"), ["h"]]
    corpus = Corpus.from_tokens(tokens, mentions=[(0, 2, 1), (0, 2, 4), (1, 2, 0), (1, 0, 1)], radius=2)
    assert corpus.concordance("2").reset_index().to_numpy().tolist() == [
        ["0", "a", "b c"],
        ["0", "c d", "e"],
        ["1", "", "f g"],
    ]
    assert corpus.concordance("1").empty
