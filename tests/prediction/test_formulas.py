"""The baselines and the paper's features, against plain statements of them."""

import math
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from citezoo import Corpus, Document
from citezoo.prediction import LOGIT_FEATURES, Library, make_ranker, papers
from citezoo.prediction.features import graph, topics
from citezoo.prediction.features.authors import People
from citezoo.prediction.view import View

ROW = 40


def assert_scores(name, source, query, expected, **tolerance):
    (scores,) = make_ranker(name, source).scores([query])
    excluded = [*query.cites, *([] if query.row is None else [query.row])]
    assert sorted(np.flatnonzero(scores == -np.inf)) == sorted(excluded)
    assert np.delete(expected, excluded).any()
    np.testing.assert_allclose(
        np.delete(scores, excluded), np.delete(expected, excluded), **{"rtol": 1e-4} | tolerance
    )


def other_links(corpus):
    """The adjacency matrix, without the query's row and column."""
    links = corpus.adjacency.toarray().astype(float)
    links[ROW] = links[:, ROW] = 0
    return links


def tfidf_vectors(corpus):
    counts = corpus.word_counts.toarray()
    idf = np.log((len(corpus) + 1) / ((counts > 0).sum(axis=0) + 0.5))
    vectors = (1 + np.log(np.maximum(counts, 1))) * (counts > 0) * idf
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def bm25(texts, words):
    bags, average = [Counter(text) for text in texts], np.mean([len(text) for text in texts if len(text)])
    count = sum(len(text) > 0 for text in texts)

    def term(word, bag):
        spread = sum(word in other for other in bags)
        idf = math.log(1 + (count - spread + 0.5) / (spread + 0.5))
        return idf * bag[word] * 2.2 / (bag[word] + 1.2 * (0.25 + 0.75 * bag.total() / average))

    return [sum(term(word, bag) for word in words) for bag in bags]


def test_most_cited_and_co_citation(corpus):
    links, query = other_links(corpus), corpus.query(ROW)
    assert_scores("most-cited", corpus, query, links.sum(axis=0))
    assert_scores("co-citation", corpus, query, (links.T @ links)[query.cites].sum(axis=0))


def test_tfidf_with_a_document_and_with_its_citers(corpus):
    vectors, query = tfidf_vectors(corpus), corpus.query(ROW)
    assert_scores("tfidf", corpus, query, vectors @ vectors[ROW])
    pools = other_links(corpus).T @ vectors
    cosines = pools @ vectors[ROW] / np.maximum(np.linalg.norm(pools, axis=1), 1e-9)
    assert_scores("citer-tfidf", corpus, query, cosines)


def test_bm25(corpus):
    texts = [corpus.query(row).words.tolist() for row in range(len(corpus))]
    assert_scores("bm25", corpus, corpus.query(ROW), bm25(texts, texts[ROW]))


def test_bm25_of_a_spot_against_the_citing_contexts(corpus):
    pools = [[] for _ in range(len(corpus))]
    for row in set(range(len(corpus))) - {ROW}:
        citer = corpus.query(row)
        for cited, at in citer.mentions[citer.mentions[:, 0] != ROW]:
            pools[cited] += citer.words[max(at - 3, 0) : at + 3].tolist()
    query = replace(corpus.query(ROW), spots=np.array([10]))
    assert_scores("context-bm25", corpus, query, bm25(pools, query.words[7:13].tolist()))


def test_pagerank_agrees_with_networkx(corpus):
    draft = corpus.encode(Document(text="", cites=["d20", "d24"]))
    both_ways = nx.Graph(corpus.links.tolist())
    ranks = nx.pagerank(both_ways, alpha=1 - graph.RESTART, personalization={20: 1, 24: 1}, tol=1e-10)
    assert_scores("pagerank", corpus, draft, [ranks[row] for row in range(len(corpus))], atol=4e-3)


@pytest.mark.parametrize("name", ["lda-bayes", "lda-bayes-uniform"])
def test_lda_bayes_is_equation_2_pooled_over_chains(lda, corpus, name):
    query = corpus.query(ROW)
    prior = other_links(corpus).sum(axis=0) + 0.1 if name == "lda-bayes" else np.ones(len(corpus))
    prior[ROW] = 0
    joint = lda.doc_topics * prior[:, None]
    expected = np.einsum("cdk,ck->d", joint / joint.sum(axis=1, keepdims=True), lda.infer([query])[:, 0]) / 2
    assert_scores(name, lda, query, expected)


def test_a_link_model_ranks_by_its_own_table(fit, lda):
    tables = fit.posterior.tables
    expected = np.einsum("cdk,ck->d", tables["topic_links"], tables["doc_topics"][:, ROW]) / 2
    assert_scores("model", fit.posterior, fit.corpus.query(ROW), expected)
    with pytest.raises(ValueError, match="lda does not predict links"):
        make_ranker("model", lda)


def test_link_topics_follow_the_model(fit):
    view = View.of(Library(fit.posterior), fit.corpus.query(ROW))
    best = np.argsort(-topics.link_topic_probability(view))[:5]
    assert {fit.corpus.labels[row] for row in best} == {fit.corpus.labels[ROW]}


@pytest.fixture
def ann():
    """Ann wrote 2, 3 (the query) and 4. Her earlier paper cites 0, the query 5, and her later one 1."""
    corpus = Corpus.from_tokens(
        [["w"]] * 7,
        links=[(2, 0), (3, 5), (4, 1), (5, 0), (5, 6), (1, 6)],
        authors=[["Bo, B"], ["Cy, C"], ["Ash, Ann"], ["Ann Ash"], ["Ash, Ann"], ["Di, D"], ["Bo, B"]],
        years=[2000, 2000, 2001, 2002, 2003, 2000, 1999],
        titles=["Parsing with trees", None, None, "The trees of tagging", None, None, None],
    )
    return View.of(Library(corpus), citing_nothing(corpus.query(3)))


def citing_nothing(query):
    return replace(query, cites=query.cites[:0])


def test_previously_cited_has_two_readings_and_never_counts_the_query(ann):
    earlier, any_year = papers.logit_columns(any_year=False), papers.logit_columns(any_year=True)
    assert np.flatnonzero(earlier["previously-cited-source"](ann)).tolist() == [0]
    assert np.flatnonzero(any_year["previously-cited-source"](ann)).tolist() == [0, 1]
    assert np.flatnonzero(earlier["previously-cited-author"](ann)).tolist() == [0, 6]


def test_the_other_metadata_features(ann):
    columns = papers.logit_columns(any_year=False) | papers.WSIC_COLUMNS
    assert columns["title-similarity"](ann)[0] == pytest.approx(1 / 3)
    assert columns["years-between"](ann).tolist() == [2, 2, 1, 0, -1, 2, 3]
    assert columns["shared-authors"](ann).tolist() == [0, 0, 1, 0, 1, 0, 0]
    assert columns["prior-probability"](ann)[[0, 1, 5]] == pytest.approx([2.1 / 2, 1.1 / 2, 0.1 / 2])
    assert np.expm1(columns["author-h-index"](ann)) == pytest.approx([2, 1, 0, 0, 0, 0, 2])
    assert np.expm1(columns["author-citation-count"](ann)) == pytest.approx([4, 1, 0, 0, 0, 0, 4])
    assert np.flatnonzero(columns["authors-cited-article"](ann)).tolist() == [0, 1]
    assert np.flatnonzero(columns["authors-cited-author"](ann)).tolist() == [0, 1, 6]


def test_authors_are_found_however_their_names_are_written():
    people = People([["Och, Franz Josef", "Wang, Wei"], ["Wang, Wen", "Müller, K."]])
    for name, found in {
        "Franz Och": [0],
        "Och F.J.": [0],
        "Wen Wang": [2],
        "W. Wang": [],
        "Karl Muller": [3],
    }.items():
        assert people.find([name]).tolist() == found, name


def test_logistic_rankers_learn_the_planted_topics(lda, corpus):
    library = Library(lda)
    for name in ("logit-expanded", "wsic"):
        (scores,) = make_ranker(name, library).scores([citing_nothing(corpus.query(ROW))])
        assert {corpus.labels[row] for row in np.argsort(-scores)[:5]} == {corpus.labels[ROW]}

    only_topics = make_ranker("logit-expanded", library, features=["topics"])
    assert set(only_topics.weights) == {"topics", "intercept"}
    importance = only_topics.topic_importance()
    assert sorted(importance.index) == [0, 1, 2, 3]
    assert importance.is_monotonic_increasing
    assert (importance < 0).all()

    blocks, linked = only_topics.pairs()
    assert set(blocks) == set(LOGIT_FEATURES)
    assert (linked.sum(), (~linked).sum()) == (len(corpus.links), 5 * len(corpus.links))


def test_mistakes_are_named(lda, corpus):
    with pytest.raises(ValueError, match="Did you mean 'tfidf'"):
        make_ranker("TF-IDF", corpus)
    with pytest.raises(ValueError, match=r"ranker tfidf .* 'questions'"):
        make_ranker("tfidf", corpus, questions=5)
    with pytest.raises(ValueError, match="`questions` must be a whole number"):
        make_ranker("default", corpus, questions=-1)
    with pytest.raises(ValueError, match="needs a fitted model"):
        make_ranker("lda-bayes", corpus)
    with pytest.raises(ValueError, match="should be some of"):
        make_ranker("logit-expanded", lda, features=["colour"])
    with pytest.raises(ValueError, match="too few links"):
        make_ranker("wsic", replace(lda, corpus=corpus.without_links(corpus.links[:, 0] >= 0))).score(
            [corpus.query(0)]
        )
