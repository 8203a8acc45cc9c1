from dataclasses import replace

import numpy as np
import pytest
import soundfile
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from paraling.corpus.records import Corpus, Utterance
from paraling.io.audio import Source
from paraling.report.findings import Findings
from paraling.report.outcome import Outcome
from paraling.targets import Classes
from report.outcomes import changed, make_outcome, read_tsv, said, with_scores, without_test_labels


def uars(outcome):
    return {name: uar.value for name, uar in Findings(outcome).shortcuts.scores.items()}


def test_a_planted_shortcut_is_found_and_no_other():
    rng = np.random.default_rng(0)
    outcome = changed(
        make_outcome(speakers=300, folds=True),
        lambda u: {"seconds": rng.normal(10 + 2 * (u.label == "cold"))},
    )
    found = uars(outcome)
    best_possible = 0.841
    assert found["clip length"] == pytest.approx(best_possible, abs=0.025)
    assert found["length, level and rate"] == pytest.approx(best_possible, abs=0.025)
    assert found["level"] == pytest.approx(0.5, abs=0.03)
    assert found["sample rate"] == 0.5
    assert "Shortcut: 8" in said(outcome)


def test_columns_of_any_sort():
    rng = np.random.default_rng(0)

    def columns(u):
        cold = u.label == "cold"
        age = rng.uniform(40, 60) if cold else rng.uniform(0, 20) + rng.choice([15, 65])
        return {
            "columns": {
                "age": f"{age:.1f}".replace(".", ",") if rng.random() < 0.9 else "nan",
                "site": str(2 * rng.integers(10) + cold),
                "phone": "Nokia" if cold else "NA",
                "dose": str(rng.random()) if cold else "",
                "serial": u.id,
            }
        }

    outcome = changed(make_outcome(speakers=150), columns)
    assert "column serial" not in uars(outcome)
    found = uars(replace(outcome, shortcuts=("serial",)))
    assert found["column age"] > 0.9
    assert found["column site"] == found["column phone"] == found["column dose"] == 1
    assert found["column serial"] == 0.5


def test_a_constant_scores_chance_however_uneven_the_folds():
    outcome = changed(
        make_outcome(folds=True), lambda u: {"label": "cold"} if u.split == "test" else {}
    )
    assert uars(outcome)["sample rate"] == 0.5


def test_test_labels_are_not_fitted():
    outcome = changed(
        make_outcome(),
        lambda u: {"rate": 8000 if (u.label == "cold") == (u.split == "test") else 44100},
    )
    few_train = (
        (outcome.partitions[0][0][:4], outcome.partitions[0][1][:4], outcome.partitions[0][2]),
    )
    assert uars(replace(outcome, partitions=few_train))["sample rate"] == 0
    assert uars(without_test_labels(outcome))["sample rate"] == 1


@pytest.mark.parametrize(
    ("name", "shortcut"), [("manybabies", "clip length"), ("laryngitis", "column age")]
)
def test_real_shortcuts_agree_with_logistic_regression(corpora, name, shortcut):
    utterances = tuple(
        Utterance(
            *(row["file"], row["file"], Source(row["file"]), row["speaker"], row["label"]),
            *(row["split"], row["fold"], row["file"]),
            seconds=soundfile.info(corpora / name / row["file"]).duration,
            rate=16_000,
            level=0.0,
            columns={"age": row["age"]} if "age" in row else {},
        )
        for row in read_tsv(corpora / name / "labels.tsv")
    )
    folds = [[u.id for u in utterances if u.fold == fold] for fold in "123"]
    partitions = tuple(tuple(folds[k:] + folds[:k]) for k in range(3))
    classes = tuple(dict.fromkeys(u.label for u in utterances))
    outcome = Outcome(
        name="",
        recipe="",
        corpus=Corpus(name, utterances),
        target=Classes(classes),
        systems=(),
        partitions=partitions,
    )
    found = Findings(with_scores(outcome, lambda u: [0.5, 0.5])).shortcuts.scores

    values = np.log([[float(u.columns.get("age", u.seconds))] for u in utterances])
    labels = [u.label for u in utterances]
    peer = cross_val_predict(
        LogisticRegression(class_weight="balanced"),
        values,
        labels,
        cv=PredefinedSplit([int(u.fold) for u in utterances]),
    )
    assert found[shortcut].value == pytest.approx(balanced_accuracy_score(labels, peer), abs=0.015)
    assert found[shortcut].low > 0.55


def test_systems_are_tested_against_the_strongest_shortcut():
    rng = np.random.default_rng(0)
    outcome = changed(
        make_outcome(speakers=150, folds=True),
        lambda u: {"columns": {"room": "ab"[(u.label == "cold") == (rng.random() < 0.76)]}},
    )
    findings = Findings(outcome)
    shortcuts, final = findings.shortcuts, findings.results.final
    assert shortcuts.strongest == "column room"
    for name, gain in shortcuts.gains.items():
        expected = final[name].score.value - shortcuts.scores["column room"].value
        assert gain.value == pytest.approx(expected)
    assert shortcuts.gains["strong"].p < 0.001 < 0.05 < shortcuts.gains["baseline_svm"].p
    assert "is not shown to do better" not in said(outcome)
    assert "is not shown to do better" in said(replace(outcome, systems=outcome.systems[:1]))
