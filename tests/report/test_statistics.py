import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score

from paraling.report import bootstrap
from paraling.report.bootstrap import Bootstrap, holm
from paraling.report.findings import score
from report.outcomes import make_outcome, script

coverage = script("benchmarks/interval_coverage.py")


@pytest.mark.parametrize(
    "design",
    [
        coverage.Design("few speakers", 10, 20, (0.8, 0.7)),
        coverage.Design("rare class", (6, 24), 20, (0.7, 0.85)),
    ],
    ids=lambda design: design.name,
)
def test_intervals_cover_and_the_paired_test_holds_its_level(design, monkeypatch):
    monkeypatch.setattr(bootstrap, "DRAWS", 800)
    rates = coverage.simulate(design, 500)
    # Three standard errors of 500 trials are 0.03.
    for interval in ("UAR", "Sensitivity", "AUC"):
        assert 0.92 <= rates[interval] <= 0.99
    assert rates["False findings"] <= 0.065
    assert rates["Power"] > 0.15
    assert rates["Plain bootstrap"] < rates["UAR"]


@pytest.mark.parametrize("clips", [300, 5000])
def test_independent_clips_give_the_binomial_interval(clips):
    hits = np.arange(clips) < 0.8 * clips
    hits = np.random.default_rng(0).permutation(hits)
    found = Bootstrap(np.zeros(clips, int), np.arange(clips)).mean(hits)
    exact = stats.binomtest(hits.sum(), clips).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(exact, abs=0.1 * (exact.high - exact.low))


def test_repeating_a_speakers_clips_does_not_narrow_the_interval():
    rng = np.random.default_rng(0)
    labels, speakers, hits = np.arange(80) % 2, np.arange(80), rng.random(80) < 0.7
    once = Bootstrap(labels, speakers).mean(hits)
    often = Bootstrap(labels.repeat(30), speakers.repeat(30)).mean(hits.repeat(30))
    assert (often.low, often.high) == pytest.approx((once.low, once.high), abs=0.01)


def test_no_errors_is_not_certainty():
    found = Bootstrap(np.arange(20) % 2, np.arange(20)).mean(np.ones(20, bool))
    assert found.value == found.high == 1
    assert found.low < 0.9


def test_one_speaker_shows_almost_nothing():
    lone = Bootstrap(np.arange(400) % 2, np.zeros(400, int))
    found = lone.mean(np.arange(400) % 5 > 0)
    assert found.vague
    assert found.high - found.low > 0.9


def test_paired_test_agrees_with_mcnemar():
    first, second = np.ones((2, 400), bool)
    first[:20], second[20:55] = False, False
    draws = Bootstrap(np.zeros(400, int), np.arange(400))
    gain = draws.difference(first, second)
    assert gain.value == pytest.approx(15 / 400)
    assert gain.p == pytest.approx(stats.chi2.sf(15**2 / 55, 1), abs=0.015)
    assert draws.difference(first, first).p == 1
    loss = draws.difference(second, first)
    assert (loss.p, loss.low, loss.high) == (gain.p, -gain.high, -gain.low)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_the_uar_agrees_with_scikit_learn():
    scored = score(make_outcome(("a", "b", "c"), clips=7)).final["baseline_svm"]
    expected = balanced_accuracy_score(scored.sample.labels, scored.decisions)
    assert scored.score.value == pytest.approx(expected)


def test_the_balanced_interval_covers_chance_when_labels_follow_only_a_microphone(monkeypatch):
    monkeypatch.setattr(bootstrap, "DRAWS", 800)
    rates = coverage.simulate(coverage.Confounded("two microphones", 200, 3, (0.2, 0.8)), 400)
    assert 0.92 <= rates["Balanced covers chance"] <= 0.99
    assert rates["Plain covers chance"] < 0.05


def test_intervals_for_numbers_cover():
    rates = coverage.simulate(coverage.Numeric("ages", 40, 5), 400)
    for figure in ("MAE", "RMSE", "CCC", "Pearson", "Spearman", "Cohen's d"):
        assert 0.91 <= rates[figure] <= 0.99
    assert rates["False findings"] <= 0.08
