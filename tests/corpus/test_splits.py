import networkx as nx
import numpy as np
import pytest
from support.reading import links

import citezoo
from citezoo import Document
from citezoo.corpus import splits


@pytest.fixture(scope="module")
def corpus():
    """Each paper has a word of its own, and mentions the two before it, each after that one's word."""
    texts = [f"own{n} " + " ".join(f"on{m} [@p{m}]" for m in range(max(n - 2, 0), n)) for n in range(20)]
    return citezoo.load([Document(f"p{n}", text, year=2000 + n // 2) for n, text in enumerate(texts)])


def hidden(split):
    return {(case.query.id, split.train.ids[row]) for case in split.cases for row in case.truth}


@pytest.mark.parametrize("whole_documents", [False, True])
def test_hidden_links_leave_no_trace(corpus, whole_documents):
    split = splits.hide_links(corpus, 0.25, seed=1, whole_documents=whole_documents)
    assert links(split.train) == links(corpus) - hidden(split)
    assert len(split.train.mentions) == len(split.train.links)
    assert (len(split.cases) == 5) if whole_documents else (len(hidden(split)) == 9)
    for case in split.cases:
        assert not set(case.truth) & {*case.query.cites, *case.query.mentions[:, 0]}
        assert sorted(case.mentions[:, 0]) == case.truth.tolist()
        assert not (whole_documents and len(case.query.cites))


@pytest.mark.parametrize("whole_documents", [False, True])
def test_an_undirected_link_is_hidden_in_both_directions(whole_documents):
    split = splits.hide_links(citezoo.load(nx.cycle_graph(20)), 0.25, whole_documents=whole_documents)
    assert hidden(split) == {(cited, citing) for citing, cited in hidden(split)}
    assert len(hidden(split)) >= 10
    assert whole_documents or len(split.train.links) == 30


def test_a_seed_fixes_the_split(corpus):
    first, again, other = (hidden(splits.hide_links(corpus, seed=seed)) for seed in (0, 0, 1))
    assert first == again != other


def test_held_out_documents_are_new_drafts_in_the_training_vocabulary(corpus):
    split = splits.hold_out(corpus, 0.3)
    train, held = split.train, {case.query.id for case in split.cases}
    assert (len(held), set(train.ids)) == (6, set(corpus.ids) - held)
    assert hidden(split) == {(a, b) for a, b in links(corpus) if a in held and b not in held}
    for case in split.cases:
        assert (case.query.row, len(case.query.cites)) == (None, 0)
        assert f"own{case.query.id[1:]}" in case.query.unknown_words
        for row, position in case.mentions:
            word = f"on{train.ids[row][1:]}"
            assert (
                word in case.query.unknown_words or train.vocabulary[case.query.words[position - 1]] == word
            )


def test_folds_hold_out_every_document_once(corpus):
    held = [case.query.id for split in splits.k_fold(corpus, 3) for case in split.cases]
    assert sorted(held) == sorted(corpus.ids)


def test_a_split_by_time_trains_only_on_the_past(corpus):
    split = splits.by_time(corpus, 0.3)
    assert (max(split.train.years), min(case.query.year for case in split.cases)) == (2006, 2007)
    undated = citezoo.Corpus.from_tokens([["a"]] * 3, years=[2000, None, 2001])
    split = splits.by_time(undated, year=2001)
    assert (split.train.ids, [case.query.id for case in split.cases]) == (("0",), ["2"])


def test_a_subset_keeps_its_order_and_accounts_for_the_rest(corpus):
    smaller = corpus.subset([3, 2, 9])
    assert (smaller.ids, links(smaller)) == (("p3", "p2", "p9"), {("p3", "p2")})
    assert smaller.left_out == {"documents outside the subset": 17, "links outside the subset": 36}


@pytest.mark.parametrize(
    ("split", "message"),
    [
        (lambda corpus: splits.hide_links(corpus, 1.0), "share"),
        (lambda corpus: splits.hide_links(corpus.subset([0, 1])), "at least two links"),
        (lambda corpus: splits.k_fold(corpus, 21), "folds"),
        (lambda corpus: splits.by_time(corpus, year=1990), "between 2001 and 2009"),
        (lambda corpus: splits.by_time(corpus.subset([0, 1])), "two different years"),
        (lambda corpus: splits.split_documents(corpus, np.arange(20)), "True or False"),
    ],
)
def test_an_impossible_split_says_why(corpus, split, message):
    with pytest.raises(ValueError, match=message):
        split(corpus)
