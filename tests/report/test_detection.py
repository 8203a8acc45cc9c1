from dataclasses import replace

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from paraling import operating
from paraling.report import analysis, class_plots
from paraling.report.findings import score
from report.outcomes import changed, make_outcome, rows_of, said, with_scores


def test_figures_agree_with_scikit_learn():
    outcome = make_outcome(clips=7)
    for scores in outcome.systems[0].scores["test"].values():
        scores[:] = scores.round(1)  # so that some tie
    results = score(replace(outcome, prevalence=0.1))
    scored, found = results.final["baseline_svm"], results.detection.figures["clip"]["baseline_svm"]
    ill, called = scored.sample.labels == results.positive, scored.decisions == results.positive
    weights = np.where(ill, 0.1 / ill.sum(), 0.9 / (~ill).sum())
    expected = {
        "sensitivity": recall_score(ill, called),
        "specificity": recall_score(~ill, ~called),
        "auc": roc_auc_score(ill, scored.outputs[:, results.positive]),
        "ppv": precision_score(ill, called, sample_weight=weights),
        "npv": precision_score(~ill, ~called, sample_weight=weights),
    }
    assert {name: figure.value for name, figure in found.items()} == pytest.approx(expected)
    assert all(figure.low < figure.value < figure.high for figure in found.values())


@pytest.mark.parametrize(
    ("rare", "common", "positive"), [("C", "NC", "C"), ("Negative", "positive", "positive")]
)
def test_the_positive_class_is_the_rarer_unless_it_is_called_negative(rare, common, positive):
    outcome = changed(
        make_outcome((common, rare)), lambda u: {"label": rare if u.id[-1] < "3" else common}
    )
    assert f"sensitivity to '{positive}'" in said(outcome)


def test_speakers_are_scored_by_their_mean_posterior():
    results = score(make_outcome())
    scored, pooled = results.final["guess"], {}
    for clip, posteriors in zip(scored.sample.utterances, scored.outputs, strict=True):
        pooled.setdefault((clip.speaker, clip.label), []).append(posteriors[0])
    truth = [label == "cold" for _, label in pooled]
    means = np.array([np.mean(scores) for scores in pooled.values()])
    found = rows_of(results.detection.tsv())[-1]
    assert (found["system"], found["unit"], found["n"]) == ("guess", "speaker", "24")
    assert float(found["auc"]) == pytest.approx(100 * roc_auc_score(truth, means), abs=0.01)
    sensitivity = 100 * recall_score(truth, means > 0.5)
    assert float(found["sensitivity"]) == pytest.approx(sensitivity, abs=0.01)


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("aim", ["sensitivity", "specificity"])
def test_an_operating_point_keeps_its_promise_on_new_clips(aim, positive):
    rng, labels = np.random.default_rng(0), np.arange(58) % 2
    kept = (labels == positive) == (aim == "sensitivity")

    def draw():
        second = 1 / (1 + np.exp(0.5 - labels - rng.normal(size=len(labels))))
        return np.stack([1 - second, second], axis=1).astype(np.float32)

    heldout, new = [], []
    for _ in range(500):
        posteriors = draw()
        threshold = operating.operating_point(posteriors, labels, positive, **{aim: 0.9})
        for rates, clips in ((heldout, posteriors), (new, draw())):
            rates.append(np.mean((operating.decide(clips, positive, threshold) == labels)[kept]))
    assert set(heldout) == {27 / 29}
    assert np.mean(new) == pytest.approx(0.9, abs=0.012)


def test_predictions_follow_a_threshold_that_never_saw_their_labels():
    outcome = replace(make_outcome(speakers=300, folds=True), sensitivity=0.95, positive="cold")
    results = score(outcome)
    clips = rows_of(dict(analysis.tables(results))["baseline_svm/test/clips.tsv"])
    sensitivity = np.mean([c["decision"] == "cold" for c in clips if c["truth"] == "cold"])
    assert sensitivity == pytest.approx(0.95, abs=0.02)
    found = results.detection.figures["clip"]["baseline_svm"]["sensitivity"]
    assert found.value == pytest.approx(sensitivity)
    speakers = rows_of(dict(analysis.tables(results))["guess/test/speakers.tsv"])
    sensitivity = np.mean([s["decision"] == "cold" for s in speakers if s["truth"] == "cold"])
    assert sensitivity == pytest.approx(0.95, abs=0.03)
    found = results.detection.figures["speaker"]["guess"]["sensitivity"]
    assert found.value == pytest.approx(sensitivity)
    assert "for a sensitivity of 95.0" in said(outcome)

    tested = set(outcome.partitions[0][2])
    flip = {"cold": "healthy", "healthy": "cold"}
    flipped = score(changed(outcome, lambda u: {"label": flip[u.label]} if u.id in tested else {}))
    same = flipped.thresholds["strong", "test"] == results.thresholds["strong", "test"]
    assert same.tolist() == [True, False, True]  # They are the dev clips of the second fold.


def test_reliability_tells_true_posteriors_from_overconfident_ones():
    outcome = make_outcome(speakers=600, folds=True)

    def calibration(confidence):
        rng = np.random.default_rng(0)

        def posteriors(u):
            cold = 1 / (1 + np.exp(-confidence * rng.normal(0.5 if u.label == "cold" else -0.5)))
            return [cold, 1 - cold]

        scored = score(with_scores(outcome, posteriors)).final["only"]
        return scored, *class_plots.calibration(scored, 0)

    scored, said, happened, error = calibration(1)
    ill, beliefs = scored.sample.labels == 0, scored.outputs[:, 0]
    peer = calibration_curve(ill, beliefs, n_bins=10, strategy="quantile")
    np.testing.assert_allclose([happened, said], peer, atol=0.005)
    assert error < 0.03 < 0.15 < calibration(4)[-1]
