from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from paraling.report.findings import Findings
from report.outcomes import make_numbers, make_outcome, rows_of


def measured(outcome, signal):
    """Every clip has its measures, test clips too."""
    rng, clips = np.random.default_rng(0), outcome.corpus.utterances
    measures = {
        "noise_db": {u.id: rng.normal() if rng.random() < 0.9 else np.nan for u in clips},
        "jitter_percent": {u.id: signal(u) + rng.normal() for u in clips},
        "constant_s": {u.id: 0.1 for u in clips},
        "unmeasurable_hz": {u.id: np.nan for u in clips},
    }
    return replace(outcome, measures=measures)


def test_effects_use_train_and_dev_alone():
    outcome = measured(
        make_outcome(), lambda u: (u.label == "cold") * (-9 if u.split == "test" else 1)
    )
    measures = Findings(outcome).measures
    jitter, noise = rows_of(measures.tsv())
    values, clips = outcome.measures["jitter_percent"], outcome.corpus.utterances
    cold, healthy = (
        [values[u.id] for u in clips if u.split != "test" and u.label == name]
        for name in ("cold", "healthy")
    )
    d = (np.mean(cold) - np.mean(healthy)) / np.sqrt((np.var(cold) + np.var(healthy)) / 2)
    assert (jitter["measure"], jitter["class"], jitter["n"]) == ("jitter_percent", "cold", "192")
    assert float(jitter["effect"]) == pytest.approx(d, abs=1e-3)
    assert float(jitter["median"]) == pytest.approx(np.median(cold), abs=1e-4)
    assert 0.4 < float(jitter["effect_low"]) < 1 < float(jitter["effect_high"])
    assert float(noise["effect_low"]) < 0 < float(noise["effect_high"])
    assert "Test clips are not used" in measures.section().about


def test_many_classes_under_folds():
    outcome = measured(make_outcome(("a", "b", "c"), folds=True), lambda u: -2 * (u.label == "b"))
    section = Findings(outcome).measures.section()
    assert [row[0] for row in section.tables[0].rows] == ["jitter_percent", "noise_db"]
    assert section.tables[0].rows[0][1:3] == ["288", "b"]
    assert "so none is set aside" in section.about


def test_measures_that_follow_a_number():
    outcome = measured(make_numbers(), lambda u: float(u.label) / 20)
    seen = [u for u in outcome.corpus.utterances if u.split != "test"]
    values = [outcome.measures["jitter_percent"][u.id] for u in seen]
    rho = stats.spearmanr(values, [float(u.label) for u in seen]).statistic
    assert Findings(outcome).measures.effects[0][1].size.value == pytest.approx(rho)
