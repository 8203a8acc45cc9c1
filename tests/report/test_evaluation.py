"""The report on a saved model: one system, and nothing trained on the corpus."""

import re

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from paraling.report.findings import Findings
from paraling.report.publish import publish
from report.outcomes import as_evaluation, changed, make_numbers, make_outcome, read_tsv


def test_declined_clips_and_the_saved_threshold(tmp_path):
    outcome = make_outcome(folds=True)
    declined = {u.id: "silence" for u in outcome.corpus.utterances[:72]}
    text = publish(
        as_evaluation(outcome, declined=declined, positive="cold", threshold=0.3), tmp_path
    )
    assert "declines 72 of 288 clips (25.0%)" in text
    page = (tmp_path / "report.html").read_text()
    assert not re.search("[Dd]ev |Rank|[Cc]ross-fitted|--folds|recipe", text + page)

    (row,) = read_tsv(tmp_path / "results.tsv")
    assert (row["split"], row["n"], row["declined"]) == ("test", "288", "25.00")
    clips = read_tsv(tmp_path / "baseline_svm/test/clips.tsv")
    assert all((c["decision"] == "cold") == (float(c["cold"]) >= 0.3) for c in clips)
    for column, kept in (("uar", clips), ("decided_uar", [c for c in clips if not c["declined"]])):
        uar = balanced_accuracy_score([c["truth"] for c in kept], [c["decision"] for c in kept])
        assert float(row[column]) == pytest.approx(100 * uar, abs=0.01)


def test_shortcuts_are_cross_validated_over_speakers():
    rng = np.random.default_rng(0)
    ill = {f"patient{k:04}": rng.random() < 0.5 for k in range(120)}

    def recorded(u):
        label, columns = "cold" if ill[u.speaker] else "healthy", {"who": u.speaker}
        return {"label": label, "level": rng.normal(-25 + 9 * ill[u.speaker]), "columns": columns}

    outcome = changed(make_outcome(speakers=120, folds=True), recorded)
    found = Findings(as_evaluation(outcome, shortcuts=("who",))).shortcuts.scores
    assert found["level"].value > 0.99
    assert found["column who"].low < 0.5 < found["column who"].high


@pytest.mark.parametrize("make", [make_outcome, make_numbers])
def test_one_speaker_whose_only_clip_is_declined(make, tmp_path):
    outcome = make(speakers=1, clips=1, folds=True)
    text = publish(as_evaluation(outcome, declined={"patient0000-take0": "noise"}), tmp_path)
    assert "declines 1 of 1 clips" in text
    assert "too few speakers" in text
    assert "Shortcuts" not in text
