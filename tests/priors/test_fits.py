"""What each prior does for a fit, and that it lasts through saving and new documents."""

import pickle

import numpy as np
import pytest
from scipy.special import softmax
from support.corpora import planted

import citezoo
from benchmarks.calibration import planted as planted_and_learned
from citezoo import Document, models, priors
from citezoo.models import Tables, choose, emit, token_plate

SHORT = {"chains": 2, "warmup": 60, "draws": 40}


@pytest.mark.parametrize(
    ("kind", "within"), [("concentration", 0.08), ("correlation", 0.2), ("effects", 0.2)]
)
def test_planted_hyperparameters_are_recovered(kind, within):
    truth, learned = planted_and_learned(kind, documents=400)
    assert learned == pytest.approx(truth, abs=within, rel=0.1)


def test_unneeded_topics_empty_out():
    corpus, schedule = planted(topics=3, documents=90), {"chains": 1, "warmup": 1_500, "draws": 100}
    sticks = citezoo.fit("lda", corpus, 12, priors={"doc_topics": priors.StickBreaking()}, **schedule)
    assert sticks.posterior.shares[:3].sum() > 0.97
    assert citezoo.fit("lda", corpus, 12, **schedule).posterior.shares[:3].sum() < 0.9


@pytest.mark.parametrize(
    ("table", "seeds"),
    [
        ("topic_words", {0: ["t2_0", "t2_1"], 2: ["t1_0", "t1_1"]}),
        ("doc_topics", {0: ["d2", "d5", "d8"], 2: ["d1", "d4", "d7"]}),
        ("topic_links", {0: ["d2", "d5", "d8"], 2: ["d1", "d4", "d7"]}),
    ],
)
@pytest.mark.parametrize("engine", ["gibbs", "em"])
def test_seeded_topics_keep_their_numbers_in_every_chain(corpus, table, seeds, engine):
    schedule = SHORT | {"chains": 8, "engine": engine}
    fit = citezoo.fit("link-lda", corpus, 3, priors={table: priors.Seeded(seeds)}, **schedule)
    for topic_words in fit.posterior.tables["topic_words"]:
        assert [corpus.vocabulary[word][:2] for word in topic_words.argmax(axis=0)] == ["t2", "t0", "t1"]


def test_a_saved_fit_extends_as_if_it_had_never_stopped(corpus, prior, tmp_path):
    settings = {"priors": {"doc_topics": prior}, "chains": 2, "warmup": 10}
    whole = citezoo.fit("cite-lda", corpus, 3, draws=12, **settings)
    first = citezoo.fit("cite-lda", corpus, 3, draws=5, out=tmp_path, **settings)
    assert citezoo.fit("cite-lda", corpus, 3, draws=5, out=tmp_path, **settings).priors == first.priors
    extended = citezoo.Fit.load(tmp_path).extend(7)
    assert extended.priors == whole.priors
    assert np.array_equal(extended.posterior.stats["lp"], whole.posterior.stats["lp"])
    assert extended.infer("t0_1 t1_2").equals(whole.infer("t0_1 t1_2"))
    sent = pickle.loads(pickle.dumps(whole.posterior))
    assert np.array_equal(sent.infer([corpus.query(0)]), whole.posterior.infer([corpus.query(0)]))


@pytest.mark.parametrize("model", ["link-plsa-lda", "author-topic", "citation-influence", "rtm"])
def test_every_table_of_a_model_takes_a_sampled_prior(corpus, model):
    tables = citezoo.fit(model, corpus, 3, chains=1, warmup=0, draws=1).priors
    declared = dict.fromkeys(tables, priors.SampledDirichlet())
    posterior = citezoo.fit(model, corpus, 3, priors=declared, chains=1, warmup=5, draws=5).posterior
    for table in tables:
        assert len(np.unique(posterior.draws[f"{table}_concentration"])) == 5
    assert np.isfinite(posterior.stats["lp"]).all()


def test_a_chain_on_two_threads_learns_the_same(corpus):
    declared = {"doc_topics": priors.LogisticNormal(), "topic_words": priors.SampledDirichlet()}
    fits = [
        citezoo.fit("lda", corpus, 3, priors=declared, chains=1, warmup=200, draws=200, threads=n)
        for n in (1, 2)
    ]
    one, two = (fit.learned("topic_words_concentration") for fit in fits)
    assert two == pytest.approx(one, rel=0.25)


def renamed(corpus, topics, priors=None):
    with Tables(corpus, topics, priors) as table:
        theta, phi = table("theta", "document", "topic"), table("phi", "topic", "word")
    tokens = corpus.tokens()
    with token_plate("tokens", len(tokens)):
        emit("words", phi, choose("z", theta, tokens.document), tokens.word)


@pytest.mark.parametrize(("model", "table"), [(models.lda, "doc_topics"), (renamed, "theta")])
@pytest.mark.parametrize("family", [priors.DirichletRegression, priors.LogisticNormal])
def test_a_new_document_starts_from_its_covariates(corpus, family, model, table):
    fit = citezoo.fit(model, corpus, 3, priors={table: family("venue")}, **SHORT)
    drafts = [Document(text="unheard", venue=venue) for venue in ("V0", "V1", "V2", "a new venue")]
    *known, unknown = fit.infer(drafts).to_numpy()
    own_topics = fit.mixtures().iloc[:3].to_numpy().argmax(axis=1)
    assert (np.array(known)[range(3), own_topics] > 0.6).all()
    assert unknown.max() < 0.6
    assert list(fit.learned(f"{table}_effects").index) == ["intercept", "venue=V0", "venue=V1", "venue=V2"]


def test_a_new_document_does_not_inherit_the_seeds_of_others(corpus):
    fit = citezoo.fit(
        "lda", corpus, 3, priors={"doc_topics": priors.Seeded({0: ["d0"]}, weight=1e4)}, **SHORT
    )
    new, seed = fit.infer(["unheard", Document(id="d0")]).to_numpy()
    assert new == pytest.approx([1 / 3] * 3)
    assert seed[0] > 0.99


def test_a_new_document_under_a_logistic_normal_matches_importance_sampling(corpus):
    declared = {"doc_topics": priors.LogisticNormal()}
    posterior = citezoo.fit("lda", corpus, 3, priors=declared, **SHORT).posterior
    # Topics 0 and 1 go together, which no Dirichlet can say.
    mean, covariance = np.array([0.5, -0.5, 0]), np.array([[2, 1.8, -3.8], [1.8, 2, -3.8], [-3.8, -3.8, 7.6]])
    posterior.draws["doc_topics_effects"][:], posterior.draws["doc_topics_covariance"][:] = mean, covariance
    topic_words = posterior.tables["topic_words"][0]
    query = corpus.encode(" ".join([corpus.vocabulary[topic_words[:, 0].argmax()]] * 3))

    mixtures = softmax(np.random.default_rng(0).multivariate_normal(mean, covariance, 50_000), axis=1)
    exact = np.average(mixtures, axis=0, weights=(mixtures @ topic_words[query.words].T).prod(axis=1))
    assert posterior.infer([query])[0, 0] == pytest.approx(exact, abs=0.03)
    assert np.array_equal(posterior.infer([corpus.query(0), query])[:, 1], posterior.infer([query])[:, 0])


def test_a_large_covariance_is_kept_only_as_its_mean(corpus, tmp_path):
    declared = {"doc_topics": priors.LogisticNormal()}
    citezoo.fit("lda", corpus, 60, priors=declared, chains=2, warmup=2, draws=3, out=tmp_path)
    fit = citezoo.Fit.load(tmp_path)
    assert "doc_topics_covariance" not in fit.posterior.draws
    assert np.diag(fit.learned("doc_topics_correlation")) == pytest.approx(np.ones(60))
    assert fit.infer("t0_1").sum(axis=1).item() == pytest.approx(1)
    with pytest.raises(ValueError, match=r"It has .*doc_topics_correlation"):
        fit.learned("correlation")
