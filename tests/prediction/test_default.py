"""The default ranker: that it learns, and that it works on whatever it is given."""

from dataclasses import replace

import numpy as np
import pytest

import citezoo
from citezoo import Corpus
from citezoo.corpus.splits import hide_links, hold_out
from citezoo.prediction import RANKERS, Library, make_ranker, network
from citezoo.prediction.samples import priority_sample

BASELINES = [name for name, entry in RANKERS.items() if not entry.needs_topics and name != "default"]


def recall(ranker, cases, top):
    scores = ranker.scores(case.query for case in cases)
    found = [np.isin(case.truth, np.argsort(-each)[:top]) for case, each in zip(cases, scores, strict=True)]
    return np.mean([each.mean() for each in found])


def test_it_learns_what_no_baseline_knows():
    """Texts are noise. Each document cites the one that its venue published the year before."""
    rng, rows = np.random.default_rng(0), np.arange(200)
    corpus = Corpus.from_tokens(
        rng.integers(50, size=(200, 20)).astype(str).tolist(),
        links=[(row, row - 10) for row in rows[10:]],
        years=(2000 + rows // 10).tolist(),
        venues=[f"venue {row % 10}" for row in rows],
    )
    split = hide_links(corpus, 0.2)
    assert recall(make_ranker("default", split.train), split.cases, top=1) > 0.9
    assert recall(make_ranker("default", split.train, without=["venues"]), split.cases, top=1) < 0.7


def test_it_learns_to_read_the_words_at_a_spot():
    """A document is cited by a nickname that is not in its own text, and each citer names three."""
    rng = np.random.default_rng(0)
    tokens, mentions = rng.integers(50, size=(100, 90)).astype(str).astype(object), []
    for row in range(10, 100):
        for spot, cited in zip((15, 45, 75), rng.permutation(10), strict=False):
            tokens[row, spot - 1] = f"nickname{cited}"
            mentions.append((row, cited, spot))
    split = hold_out(Corpus.from_tokens(tokens.tolist(), mentions=mentions), 0.2)
    asked = [
        (replace(case.query, spots=np.array([at])), cited)
        for case in split.cases
        for cited, at in case.mentions
    ]
    best = make_ranker("default", split.train).score(query for query, _ in asked).argmax(axis=1)
    assert np.mean(best == [cited for _, cited in asked]) > 0.95


@pytest.mark.parametrize("make_split", [hide_links, hold_out])
def test_it_beats_every_baseline_on_the_embedded_corpus(make_split):
    split = make_split(citezoo.load("scipy"), 0.2)
    library = Library(split.train)
    found = {name: recall(make_ranker(name, library), split.linked_cases, 10) for name in BASELINES}
    assert recall(make_ranker("default", library, questions=400), split.linked_cases, 10) > max(
        found.values()
    )


@pytest.mark.parametrize("links", [[], [(2, 0)], [(0, 1), (1, 0), (2, 0), (2, 1), (0, 2), (1, 2)]])
def test_three_documents_are_enough(links):
    corpus = Corpus.from_tokens([["cat", "purr"], ["dog", "bark"], []], links)
    fit = citezoo.fit("lda", corpus, topics=2, chains=1, warmup=5, draws=5)
    for text in ("dog bark", "dog [@?] bark"):
        found = fit.recommend(text=text)
        assert found["id"].iloc[0] == corpus.ids[1]
        assert found["score"].sum() == pytest.approx(1)


@pytest.mark.parametrize("model", ["link-plsa-lda", "phits", "pmtlm", "citation-influence"])
def test_it_works_over_other_kinds_of_model(corpus, model):
    posterior = citezoo.inference.sample(model, corpus, 4, chains=1, warmup=20, draws=5, threads=1)
    (scores,) = make_ranker("default", posterior, questions=10).scores([corpus.encode("t1_3 t1_4 t1_5 t1_6")])
    assert {corpus.labels[row] for row in np.argsort(-scores)[:5]} == {"1"}


def test_partly_missing_metadata_gives_finite_scores(corpus):
    def halved(values, blank):
        return tuple(blank if row % 2 else value for row, value in enumerate(values))

    blanks = {"years": None, "authors": (), "titles": None, "venues": None}
    patchy = replace(corpus, **{name: halved(getattr(corpus, name), blank) for name, blank in blanks.items()})
    scores = make_ranker("default", patchy).score([patchy.query(40), patchy.query(41), patchy.encode("t1_3")])
    assert np.maximum(scores, 0).sum(axis=1) == pytest.approx(1)


def test_sampled_mistakes_stand_for_all_of_them():
    rng, sizes = np.random.default_rng(0), 1 / np.arange(5, 305)
    totals = np.zeros(300)
    for _ in range(3000):
        places, chances = priority_sample(sizes, 30, rng)
        totals[places] += 1 / chances
    assert (totals / 3000).reshape(6, 50).mean(axis=1) == pytest.approx(1, abs=0.05)


def test_every_ranker_does_without_metadata_and_contexts(corpus):
    bare = Corpus.from_tokens(
        [corpus.query(row).words.astype(str).tolist() for row in range(20)], [(4, 0), (5, 1)]
    )
    library = Library(citezoo.inference.sample("link-lda", bare, 2, chains=1, warmup=2, draws=2))
    for name in RANKERS:
        assert np.isfinite(
            make_ranker(name, library).score([bare.encode("1 2 [@?]"), bare.encode("")])
        ).all(), name


def test_the_gradient_is_that_of_the_loss():
    rng = np.random.default_rng(0)
    weights = {name: rng.normal(0, 0.3, x.shape) for name, x in network.untrained(3, rng).items()}
    answers = np.array([[0.5, 0.5, 0, 0, 0], [1, 0, 0, 0, 0]])
    stands_for = np.array([[0, 0, 1, 7, 0], [0, 1, 2, 3, 40]])
    lists = network.Lists(rng.normal(size=(2, 5, 3)), rng.normal(size=(2, 5)), answers, stands_for)

    def loss(weights):
        odds = np.exp(lists.start + network.layers(weights, lists.inputs)[-1])
        return (answers * np.log1p((stands_for * odds).sum(axis=1, keepdims=True) / odds)).sum() / 2

    for name, slope in network.gradient(weights, lists).items():
        step = rng.normal(0, 1e-7, slope.shape)
        rise = loss(weights | {name: weights[name] + step}) - loss(weights)
        assert rise == pytest.approx((slope * step).sum(), rel=1e-3, abs=1e-14), name
