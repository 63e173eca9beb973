"""The verdict where the truth is known. `python -m benchmarks.verdicts` repeats such cases over 20 seeds."""

from dataclasses import replace

import arviz_stats as azs
import numpy as np
import pytest
from scipy.signal import lfilter
from support.corpora import planted

import citezoo
from citezoo.evaluation import diagnose
from citezoo.inference.gibbs import engine
from citezoo.inference.runs.warmup import has_settled, measure_drift
from citezoo.inference.sampling import prepare


def with_lp(fit, change):
    posterior = fit.posterior
    return replace(posterior, stats={"lp": posterior.stats["lp"] + change * posterior.schema.tokens})


def test_planted_topics_are_mixed(report):
    diagnosis = report.diagnosis
    assert diagnosis.verdict == "mixed"
    assert diagnosis.stable_topics == (0, 1, 2, 3)
    assert diagnosis.agreement > 0.9
    assert list(diagnosis.summary.index) == ["lp", "topic_shares", "link_probes", "word_probes"]


def test_the_statistics_are_those_of_arviz(fit, report):
    ours, shares = report.diagnosis.quantities.loc["topic_shares"], fit.idata.posterior["topic_shares"]
    np.testing.assert_allclose(ours["r_hat"], azs.rhat(shares), rtol=1e-3)
    np.testing.assert_allclose(ours["ess_bulk"], azs.ess(shares), rtol=1e-3)
    np.testing.assert_allclose(ours["ess_tail"], azs.ess(shares, method="tail", prob=0.05), rtol=1e-3)
    np.testing.assert_allclose(ours["mcse"], azs.mcse(shares), rtol=1e-3)


def test_labels_that_switch_between_draws_still_mix():
    half, rng = citezoo.fit("lda", planted(), 4, warmup=100, draws=150), np.random.default_rng(0)
    for record in half.run.records:
        record.state["assignments"] = rng.permutation(4)[record.state["assignments"]]
    assert half.extend().diagnose().verdict == "mixed"


def test_modes_of_one_height_are_multimodal_and_are_not_averaged():
    start = citezoo.fit("lda", planted(purity=1), 2, chains=3, warmup=0, draws=1)
    for partner, record in enumerate(start.run.records, 1):
        record.state["assignments"] = np.repeat(np.isin(np.arange(120) % 4, [0, partner]), 40).astype(
            np.uint8
        )
    fit = start.extend(warmup=50, draws=100)
    diagnosis = fit.diagnose()
    assert (diagnosis.verdict, diagnosis.stable_topics, diagnosis.extend) == ("multimodal", (), {})
    assert diagnosis.agreement < 0.9
    assert list((fit.table("topic_words") > 0.01).sum()) == [24, 24]


def test_real_text_drifts_until_the_advice_is_followed():
    fit = citezoo.fit("link-lda", citezoo.load("scipy").subset(range(200)), 8, chains=2, warmup=5, draws=40)
    diagnosis = fit.diagnose()
    assert diagnosis.verdict == "drifting"
    assert (diagnosis.chains["drift"] > 0.01).all()
    assert eval(diagnosis.call.removeprefix("fit = ")).diagnose().verdict != "drifting"


@pytest.mark.parametrize(("slope", "verb"), [(0.05, "rises by 0.05"), (-0.05, "falls by 0.05")])
def test_the_drifting_chain_is_named_with_its_rate(fit, slope, verb):
    diagnosis = diagnose(with_lp(fit, np.outer([0, 0, 1, 0], slope * np.arange(300) / 100)))
    assert list(diagnosis.chains["drifting"]) == [False, False, True, False]
    assert diagnosis.evidence[0].startswith("Chain 2 is") and verb[:-1] in diagnosis.evidence[0]
    assert diagnosis.chains["drift"][2] == pytest.approx(slope, rel=0.1)


def test_a_few_draws_do_not_hide_the_drift_of_the_warm_up(fit):
    apart = with_lp(fit, np.arange(4)[:, None])
    short = replace(apart, stats={"lp": apart.stats["lp"][:, :20]})
    level = short.stats["lp"].mean(axis=1, keepdims=True) + np.zeros(20)
    assert diagnose(replace(short, warmup_lp=level)).verdict != "drifting"
    assert diagnose(replace(short, warmup_lp=level + 200 * np.arange(-20, 0))).verdict == "drifting"


@pytest.mark.parametrize("draws", [50, 200, 1_000])
def test_correlated_noise_is_seldom_called_drift(draws):
    noise = lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=(200, 4, 100 + draws)))[:, :, 100:]
    assert np.mean([measure_drift(100 * lp, tokens=1, every=1).drifting.any() for lp in noise]) < 0.03


def test_one_step_on_a_tiny_corpus_is_no_drift():
    assert not measure_drift(np.array([[-30.0] * 5 + [-26.0] * 20]), tokens=15, every=1).drifting.any()


def test_the_warm_up_ends_with_the_drift():
    sweeps = 10 * np.arange(1, 201)
    lp = -np.exp(-sweeps / 100) + np.random.default_rng(0).normal(0, 0.001, (4, 200))
    assert [has_settled(1e5 * lp[:, : end // 10], tokens=10**5) for end in (100, 400, 800, 2_000)] == [
        False
    ] * 3 + [True]


def test_a_warm_up_too_short_to_show_a_slow_drift_goes_on():
    lp = 3e-4 * np.arange(50) + np.random.default_rng(0).normal(0, 0.002, (4, 50))
    assert not any(has_settled(1e5 * lp[:, :records], tokens=10**5) for records in (20, 30, 40, 50))


def test_the_cap_on_the_warm_up_is_reported():
    fit = citezoo.fit("lda", citezoo.load("scipy").subset(range(200)), 8, chains=2, max_warmup=5, draws=30)
    assert "cap of 5 sweeps" in " ".join(fit.diagnose().evidence)


@pytest.mark.parametrize(("repairs", "verdict"), [(False, "trapped"), (True, "free")])
def test_the_warm_up_frees_a_trapped_chain(monkeypatch, repairs, verdict):
    monkeypatch.setattr(engine, "can_repair", lambda _: repairs)
    gibbs, rows = prepare("lda", planted(purity=1), 4).engine, np.arange(120)
    trap = np.where(rows % 4 == 0, rows // 4 % 2, np.array([0, 2, 3, 3])[rows % 4])
    chain = gibbs.start(np.zeros(2, np.uint32), {"assignments": np.repeat(trap, 40)})
    for sweep in range(50):
        chain.warm_step(sweep)
    assert ("free" if chain.topic_shares().max() < 0.3 else "trapped") == verdict


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"chains": 1, "draws": 200}, "one chain"),
        ({"draws": 1}, "too few draws"),
        ({"draws": 10}, "too few draws"),
        ({"draws": 40}, "too few draws"),
        ({"engine": "em", "chains": 2, "warmup": None}, "optimiser"),
    ],
)
def test_too_little_to_go_on_is_undetermined(settings, reason):
    diagnosis = citezoo.fit("lda", planted(), 4, **{"warmup": 100} | settings).diagnose()
    assert diagnosis.verdict == "undetermined" and reason in diagnosis.reason


def test_slow_chains_on_the_same_topics_need_more_draws(fit):
    steps = np.random.default_rng(0).normal(size=(4, 300, 4))
    wandering = fit.posterior.draws | {"topic_shares": 0.25 + 1e-3 * steps.cumsum(axis=1)}
    diagnosis = diagnose(replace(fit.posterior, draws=wandering))
    assert (diagnosis.verdict, diagnosis.call) == ("undetermined", "fit = fit.extend(draws=900)")


def test_an_unfinished_optimiser_is_drifting():
    diagnosis = citezoo.fit("lda", planted(), 4, engine="em", chains=2, warmup=3).diagnose()
    assert diagnosis.verdict == "drifting" and "not MCMC" in diagnosis.evidence[0]
    assert diagnosis.quantities["r_hat"].isna().all()


def test_divergences_forbid_mixed(fit):
    stats = fit.posterior.stats | {"diverging": np.tile(np.arange(300) < 30, (4, 1))}
    diverged = replace(fit.posterior, stats=stats)
    diagnosis = diagnose(diverged)
    assert diagnosis.verdict == "undetermined" and "120 of 1,200 transitions diverged." in diagnosis.evidence


def test_the_rounding_of_a_near_constant_is_not_judged():
    posterior = citezoo.fit("lda", planted(), 1, warmup=0, draws=50).posterior
    shares = posterior.draws["topic_shares"].copy()
    shares[0], shares[:, 7] = np.nextafter(shares[0], 0), 0.9
    assert diagnose(posterior).verdict == "mixed"
    assert diagnose(replace(posterior, draws=posterior.draws | {"topic_shares": shares})).verdict == "mixed"
