"""What every model must do: find planted structure, rank links, take priors, save, load and resume."""

from functools import cache, partial

import numpy as np
import pytest
from support.corpora import planted

import citezoo
from citezoo import Corpus, Fit, priors
from citezoo.corpus.splits import hold_out
from citezoo.evaluation.measures import completion, label_nmi, rank_cases
from citezoo.inference import UnsupportedModelError
from citezoo.inference.engines import choose_engine
from citezoo.inference.sampling import prepare
from citezoo.inference.tracing.reader import read_structure
from citezoo.models import MODELS
from citezoo.models.catalogue import CATALOGUE
from citezoo.prediction import make_ranker

SPLIT = hold_out(planted(), 0.2)
QUERIES = [case.query for case in SPLIT.cases]
SCHEDULE = {"chains": 2, "warmup": 50, "draws": 10, "threads": 1}
NEW = list(MODELS)[5:]

every_model = pytest.mark.parametrize("name", MODELS)


def topics_for(name):
    """Four themes need four leaves, and so seven nodes."""
    return 7 if name == "topic-block" else 4


@cache
def fitted(name):
    return citezoo.fit(name, SPLIT.train, topics_for(name), **SCHEDULE)


def test_the_catalogue_has_every_model():
    assert list(CATALOGUE) == list(MODELS)


@every_model
def test_planted_themes_are_found_in_old_and_new_documents(name):
    fit = fitted(name)
    best, new = fit.posterior.best, fit.posterior.infer(QUERIES)
    assert fit.engine == CATALOGUE[name].engines[0]
    assert np.allclose(fit.mixtures().sum(axis=1), 1, atol=1e-4)
    assert np.allclose(new.sum(axis=2), 1, atol=1e-4)

    labels = [*SPLIT.train.labels, *(str(int(query.id[1:]) % 4) for query in QUERIES)]
    assert label_nmi(np.concatenate([fit.posterior.doc_topics[best], new[best]])[None], labels) > 0.8
    # Guessing among all 48 words gives −3.87, and the true tables about −2.95.
    assert completion(fit.posterior, QUERIES).per_token > -3.2


@every_model
def test_links_are_ranked_if_the_story_predicts_them(name):
    if not CATALOGUE[name].predicts_links:
        with pytest.raises(ValueError, match="does not predict links"):
            make_ranker("model", fitted(name).posterior).score(QUERIES)
        return
    ranker = make_ranker("model", fitted(name).posterior)
    assert rank_cases(ranker.score, SPLIT.linked_cases).auc().mean() > 0.8
    assert np.array_equal(ranker.score(QUERIES)[3], ranker.score(QUERIES[3:4])[0])


@pytest.mark.parametrize("name", ["pmtlm", "pmtlm-dc", "rtm", "topic-link-lda", "topic-block"])
def test_the_link_probabilities_add_up_to_about_the_links(name):
    train = SPLIT.train
    scores = make_ranker("model", fitted(name).posterior).score(
        [train.query(row) for row in range(len(train))]
    )
    assert scores[np.isfinite(scores)].sum() / 2 == pytest.approx(len(train.links), rel=0.35)


@every_model
def test_a_saved_fit_reopens_and_goes_on_as_if_never_stopped(name, tmp_path):
    fit = fitted(name)
    fit.save(tmp_path)
    loaded = Fit.load(tmp_path)
    assert loaded.posterior.schema.parts == fit.posterior.schema.parts
    np.testing.assert_array_equal(loaded.posterior.infer(QUERIES), fit.posterior.infer(QUERIES))
    assert loaded.diagnose().verdict == fit.diagnose().verdict

    longer = {"draws": 15} if fit.engine == "gibbs" else {}
    whole = citezoo.fit(name, SPLIT.train, topics_for(name), **SCHEDULE | longer).posterior
    resumed = loaded.extend(5).posterior if longer else loaded.posterior
    np.testing.assert_array_equal(resumed.stats["lp"], whole.stats["lp"])
    for kept, expected in ((resumed.tables, whole.tables), (resumed.means, whole.means)):
        assert kept.keys() == expected.keys()
        assert all(np.array_equal(kept[key], expected[key]) for key in kept)


@pytest.mark.parametrize("name", NEW)
def test_a_declared_prior_is_used(name):
    prior = {"topic_words": priors.Dirichlet(1000.0)}
    smooth = citezoo.fit(name, SPLIT.train, topics_for(name), priors=prior, chains=1, warmup=10, draws=2)
    assert (
        smooth.table("topic_words").to_numpy().max()
        < 0.03
        < fitted(name).table("topic_words").to_numpy().max()
    )


@pytest.mark.parametrize(
    ("name", "table"), [("author-topic", "author_topics"), ("copycat", "cited_topics"), ("rtm", "doc_topics")]
)
def test_a_concentration_is_sampled_beside_a_part(name, table):
    fit = citezoo.fit(name, SPLIT.train, 4, priors={table: priors.SampledDirichlet()}, **SCHEDULE)
    assert fit.posterior.draws[f"{table}_concentration"].std() > 0


@pytest.mark.parametrize("name", ["pmtlm", "topic-link-lda"])
def test_nuts_takes_a_prior_that_the_links_put_beyond_the_usual_engine(name):
    model = partial(MODELS[name], SPLIT.train, 4, {"doc_topics": priors.LogisticNormal()})
    assert choose_engine(read_structure(model, SPLIT.train)) == "nuts"


@pytest.mark.parametrize("name", [name for name in NEW if CATALOGUE[name].engines[0] == "gibbs"])
def test_the_pointwise_likelihood_is_that_of_a_good_fit(name):
    fit = citezoo.fit(name, SPLIT.train, topics_for(name), log_likelihood=200, **SCHEDULE | {"chains": 1})
    assert -3.3 < fit.posterior.draws["log_likelihood"].mean() < -2.7


@pytest.mark.parametrize(
    ("name", "need"), [(name, need) for name, x in CATALOGUE.items() for need in x.needs]
)
def test_a_corpus_that_lacks_what_a_model_needs_is_refused(name, need):
    has = {"links": [(0, 1)], "authors": [["x"], ["y"]]}
    del has[need]
    with pytest.raises(ValueError, match={"links": "has no links", "authors": "names none"}[need]):
        citezoo.fit(name, Corpus.from_tokens([["a"], ["b"]], **has), 2)


@pytest.mark.parametrize("name", NEW)
@pytest.mark.parametrize("topics", [1, 2, 33])
def test_empty_unsigned_and_unlinked_documents_are_no_obstacle(name, topics):
    tokens, authors = [["a", "b"], [], ["b", "c"], [], ["c"]], [["x"], ["x", "y"], [], [], ["y"]]
    corpus = Corpus.from_tokens(tokens, [(0, 1), (1, 2), (2, 0), (0, 2)], authors=authors)
    posterior = citezoo.fit(name, corpus, topics, chains=1, warmup=3, draws=2).posterior
    assert np.isfinite(posterior.stats["lp"]).all()
    assert np.allclose(posterior.doc_topics.sum(axis=2), 1, atol=1e-4)
    assert np.allclose(posterior.infer([corpus.encode("unknown")]).sum(axis=2), 1, atol=1e-4)


@pytest.mark.parametrize("name", NEW)
def test_an_engine_that_is_not_listed_says_so(name):
    for engine in {"gibbs", "nuts", "em", "blocked"} - set(CATALOGUE[name].engines):
        with pytest.raises(UnsupportedModelError, match="cannot run this model"):
            prepare(name, SPLIT.train, 4, engine=engine)


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("phits", "link_share", 1),
        ("pmtlm-dc", "link_share", "half"),
        ("copycat", "inheritance", 0),
        ("citation-influence", "innovation", np.nan),
        ("rtm", "non_links", -1),
        ("topic-link-lda", "communities", 2.5),
        ("topic-block", "depth", 0),
    ],
)
def test_a_bad_option_is_named(name, option, value):
    with pytest.raises(ValueError, match=f"`{option}` must be"):
        prepare(name, SPLIT.train, 4, **{option: value})
