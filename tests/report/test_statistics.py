import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score, roc_curve

from paraling.report import bootstrap
from paraling.report.bootstrap import Bootstrap, holm
from paraling.report.results import Results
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
    found = Bootstrap(np.zeros(clips, int), np.arange(clips)).recall(hits)
    exact = stats.binomtest(hits.sum(), clips).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(exact, abs=0.1 * (exact.high - exact.low))


def test_repeating_a_speakers_clips_does_not_narrow_the_interval():
    rng = np.random.default_rng(0)
    labels, speakers, hits = np.arange(80) % 2, np.arange(80), rng.random(80) < 0.7
    once = Bootstrap(labels, speakers).recall(hits)
    often = Bootstrap(labels.repeat(30), speakers.repeat(30)).recall(hits.repeat(30))
    assert (often.low, often.high) == pytest.approx((once.low, once.high), abs=0.01)


def test_no_errors_is_not_certainty():
    found = Bootstrap(np.arange(20) % 2, np.arange(20)).recall(np.ones(20, bool))
    assert found.value == found.high == 1
    assert found.low < 0.9


def test_one_speaker_shows_almost_nothing():
    lone = Bootstrap(np.arange(400) % 2, np.zeros(400, int))
    found = lone.recall(np.arange(400) % 5 > 0)
    assert lone.too_few
    assert found.high - found.low > 0.9


def test_paired_test_agrees_with_mcnemar():
    first, second = np.ones((2, 400), bool)
    first[:20], second[20:55] = False, False
    draws = Bootstrap(np.zeros(400, int), np.arange(400))
    gain = draws.difference(first, second)
    assert gain.value == pytest.approx(15 / 400)
    assert gain.p == pytest.approx(stats.chi2.sf(15**2 / 55, 1), abs=0.015)
    assert draws.difference(first, first).p == 1


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_figures_agree_with_scikit_learn():
    outcome = make_outcome(clips=7)
    for scores in outcome.systems[0].scores["test"].values():
        scores[:] = scores.round(1)  # so that some tie
    results = Results(outcome)
    scored, positive = results.final["baseline_svm"], outcome.classes.index(results.positive)
    labels, decisions, scores = (
        scored.clips.labels,
        scored.decisions,
        scored.posteriors[:, positive],
    )
    assert scored.uar.value == pytest.approx(balanced_accuracy_score(labels, decisions))

    by_clip = results.detections["clip"]["baseline_svm"]
    recalls = recall_score(labels, decisions, average=None)
    assert by_clip.sensitivity.value == pytest.approx(recalls[positive])
    assert by_clip.specificity.value == pytest.approx(recalls[1 - positive])
    assert by_clip.auc.value == pytest.approx(roc_auc_score(labels == positive, scores))
    curve = roc_curve(labels == positive, scores, drop_intermediate=False)[:2]
    np.testing.assert_allclose(results.trials["clip"].roc(scored.posteriors), curve)


def test_speakers_are_scored_by_their_mean_posterior():
    results = Results(make_outcome())
    scored, pooled = results.final["guess"], {}
    for clip, posteriors in zip(scored.clips.utterances, scored.posteriors, strict=True):
        pooled.setdefault((clip.speaker, clip.label), []).append(posteriors[0])
    truth = [label == "cold" for _, label in pooled]
    means = np.array([np.mean(scores) for scores in pooled.values()])
    found = results.detections["speaker"]["guess"]
    assert found.n == 24
    assert found.auc.value == pytest.approx(roc_auc_score(truth, means))
    assert found.sensitivity.value == pytest.approx(recall_score(truth, means > 0.5))
