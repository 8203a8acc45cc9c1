from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

from paraling.report import tables
from paraling.report.estimate import COEFFICIENT
from paraling.report.findings import Findings, score
from paraling.report.jackknife import Jackknife
from paraling.report.publish import publish
from report.outcomes import (
    changed,
    make_numbers,
    read_tsv,
    rows_of,
    said,
    with_scores,
    without_test_labels,
)


def test_results_follow_from_the_predictions(tmp_path):
    outcome = make_numbers(folds=True)
    text = publish(outcome, tmp_path)
    rows = read_tsv(tmp_path / "results.tsv")
    assert " ".join(rows[0]).startswith("system split n mae rmse ccc pearson spearman coverage")
    assert [row["rank"] for row in rows] == list("2211")
    assert rows[0]["crossfit_mae"] == rows[0]["mae"]

    predicted = read_tsv(tmp_path / "baseline_svm/test/predictions.tsv")
    assert list(predicted[0]) == ["file", "value", "low", "high"]
    ages = {u.name: float(u.label) for u in outcome.corpus.utterances}
    truth = np.array([ages[row["file"]] for row in predicted])
    value, low, high = np.array([list(row.values())[1:] for row in predicted], dtype=float).T
    spread = truth.var() + value.var() + (truth.mean() - value.mean()) ** 2
    expected = {
        "mae": mean_absolute_error(truth, value),
        "rmse": root_mean_squared_error(truth, value),
        "ccc": 2 * np.cov(truth, value, bias=True)[0, 1] / spread,
        "pearson": stats.pearsonr(truth, value).statistic,
        "spearman": stats.spearmanr(truth, value).statistic,
        "coverage": 100 * np.mean((low <= truth) & (truth <= high)),
    }
    for name, figure in expected.items():
        assert float(rows[1][name]) == pytest.approx(figure, rel=1e-3)
        assert float(rows[1][f"{name}_low"]) < figure < float(rows[1][f"{name}_high"])

    speakers = read_tsv(tmp_path / "baseline_svm/test/speakers.tsv")
    assert " ".join(speakers[0]) == "speaker clips truth value fold"
    error = np.mean([abs(float(s["truth"]) - float(s["value"])) for s in speakers])
    assert float(rows[1]["speaker_mae"]) == pytest.approx(error, abs=1e-3)
    page = (tmp_path / "report.html").read_text()
    assert "Prediction</text>" in page
    assert "UAR" not in text + page + (tmp_path / "details.md").read_text()
    assert not list(tmp_path.rglob("*.arff"))


def test_the_jackknife_agrees_with_the_t_test():
    first, second = np.abs(np.random.default_rng(0).normal(size=(2, 30, 1)) * [[[1]], [[1.5]]])
    peer = stats.ttest_rel(second[:, 0], first[:, 0])
    jackknife = Jackknife(np.arange(30).repeat(7), COEFFICIENT)
    gain = jackknife.difference(first.repeat(7), second.repeat(7))
    assert (gain.low, gain.high) == pytest.approx(peer.confidence_interval())
    assert gain.p == pytest.approx(peer.pvalue)


def test_spearmans_interval_agrees_with_ranking_again_without_each_speaker():
    rng = np.random.default_rng(0)
    grades = rng.integers(5, size=400)
    values, speakers = grades + rng.normal(0, 0.5, 400), np.arange(400) // 2
    found = Jackknife(speakers, COEFFICIENT).rank_correlation(grades, values)
    left_out = [
        stats.spearmanr(grades[speakers != k], values[speakers != k])[0] for k in range(200)
    ]
    margin = stats.t.ppf(0.975, 199) * np.sqrt(199 * np.var(np.arctanh(left_out)))
    assert np.arctanh(found.high) - np.arctanh(found.value) == pytest.approx(margin, rel=0.03)


def test_a_constant_prediction_has_no_correlation_and_narrow_intervals_are_flagged():
    outcome = with_scores(make_numbers(folds=True), lambda u: [50.1, 45.0, 55.0])
    row = rows_of(tables.results_tsv(Findings(outcome)))[1]
    assert (float(row["ccc"]), row["pearson"], row["spearman"]) == (0, "", "")
    assert "intervals of only hold only" in said(outcome)
    assert "hold only" not in said(make_numbers(folds=True))


def test_shortcuts_to_a_number():
    rng = np.random.default_rng(0)
    outcome = changed(
        make_numbers(speakers=300, clips=2, folds=True),
        lambda u: {"seconds": (float(u.label) + rng.normal(0, 2)) / 10},
    )
    findings = Findings(outcome)
    found = findings.shortcuts.scores
    assert found["clip length"].value == pytest.approx(2 * np.sqrt(2 / np.pi), rel=0.1)
    assert found["sample rate"].value == pytest.approx(findings.results.chance)
    assert findings.results.chance == pytest.approx(62 / 4, rel=0.1)
    assert findings.shortcuts.gains["strong"].high < 0


def test_ranks_follow_the_lowest_crossfitted_error():
    outcome = make_numbers()
    baseline, strong = outcome.systems
    swapped = (
        replace(baseline, crossfit=strong.crossfit),
        replace(strong, crossfit=baseline.crossfit),
    )
    assert score(outcome).top == "strong"
    assert score(replace(outcome, systems=swapped)).top == "baseline_svm"


def test_hidden_numbers_are_still_predicted(tmp_path):
    assert "Dev MAE" in publish(without_test_labels(make_numbers()), tmp_path)
    assert {row["truth"] for row in read_tsv(tmp_path / "strong/test/speakers.tsv")} == {""}
