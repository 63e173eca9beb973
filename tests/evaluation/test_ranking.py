import tracemalloc
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from citezoo.corpus import Corpus
from citezoo.corpus.splits import Case, split_links
from citezoo.evaluation.measures import rank_cases, rank_scores


def test_a_worked_case():
    # The true links are ranked second and fourth of five.
    measures = rank_scores([[5, 4, 3, 2, 1]], [[1, 3]]).measures([3]).iloc[0]
    ideal = 1 + 1 / np.log2(3)
    assert measures.to_dict() == pytest.approx(
        {
            "recall@3": 1 / 2,
            "precision@3": 1 / 3,
            "f@3": 2 / 5,
            "ndcg@3": 1 / np.log2(3) / ideal,
            "map": (1 / 2 + 2 / 4) / 2,
            "mrr": 1 / 2,
            "ndcg": (1 / np.log2(3) + 1 / np.log2(5)) / ideal,
            "auc": 3 / 6,
            "worst_rank": 4,
        }
    )


@pytest.mark.parametrize("has_ties", [False, True])
def test_measures_agree_with_scikit_learn(has_ties):
    rng = np.random.default_rng(0)
    scores = rng.integers(4, size=(20, 30)) if has_ties else rng.random((20, 30))
    is_true = rng.random(scores.shape) < 0.2
    is_true[:, 0] = True
    ranks = rank_scores(scores, [np.flatnonzero(row) for row in is_true])
    assert ranks.ndcg().mean() == pytest.approx(metrics.ndcg_score(is_true, scores))
    assert ranks.ndcg(5).mean() == pytest.approx(metrics.ndcg_score(is_true, scores, k=5))
    assert ranks.auc().mean() == pytest.approx(metrics.roc_auc_score(is_true, scores, average="samples"))
    # These of scikit-learn put a tied link last.
    if not has_ties:
        precision = metrics.label_ranking_average_precision_score(is_true, scores)
        assert ranks.average_precision().mean() == pytest.approx(precision)
        assert ranks.worst_rank().mean() == pytest.approx(metrics.coverage_error(is_true, scores))
        top = scores >= np.sort(scores)[:, [-5]]
        expected = metrics.precision_recall_fscore_support(is_true, top, average="samples")[:3]
        assert [m(5).mean() for m in (ranks.precision, ranks.recall, ranks.f_score)] == pytest.approx(
            expected
        )


@pytest.mark.parametrize(
    ("scores", "truth"),
    [([0] * 6, [0, 1]), ([2, 1, 1, 1, 0, 0], [1, 2, 5]), ([1, 1, 0, 0, -np.inf, -np.inf], [0, 2, 3, 4])],
)
def test_a_tie_gives_the_mean_over_all_its_orders(scores, truth):
    broken = [np.maximum(scores, -5) + np.array(order) / 10 for order in permutations(range(6))]
    expected = rank_scores(broken, [truth] * len(broken)).measures([1, 3]).mean()
    tied = rank_scores([scores], [truth]).measures([1, 3]).mean()
    pd.testing.assert_series_equal(tied, expected)


@pytest.fixture
def cases():
    corpus = Corpus.from_tokens([["a"]] * 5, links=[(0, 1), (0, 3)])
    return split_links(corpus, [False, True]).cases


def descending(queries):
    return np.tile([5.0, 4, 3, 2, 1], (len(queries), 1))


def test_the_query_and_its_visible_references_are_not_candidates(cases):
    assert rank_cases(descending, cases).worst_rank() == [2]
    assert rank_cases(descending, cases, [True, True, False, True, True]).worst_rank() == [1]


def test_what_cannot_be_ranked_is_refused(cases):
    with pytest.raises(ValueError, match="not among its candidates"):
        rank_cases(descending, cases, [True, True, True, False, True])
    with pytest.raises(ValueError, match="NaN"):
        rank_scores([[np.nan, 1]], [[0]])
    with pytest.raises(ValueError, match="at least one true link"):
        rank_scores([[0, 1]], [[]])
    with pytest.raises(ValueError, match="no query"):
        rank_cases(descending, [])


def test_all_scores_are_never_held_at_once(cases):
    queries, documents = 2_000, 5_000
    many = [Case(cases[0].query, np.array([7]), cases[0].mentions)] * queries
    tracemalloc.start()
    rank_cases(lambda batch: np.ones((len(batch), documents)), many).measures()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < queries * documents * 8 / 5
