from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from paraling.report import columns, notes
from paraling.report.findings import Findings
from paraling.report.publish import publish
from report.outcomes import (
    changed,
    make_numbers,
    make_outcome,
    read_tsv,
    rows_of,
    said,
    with_scores,
)


def by_microphone(agreement):
    """Speakers whose label agrees so often with their microphone, and a system that hears that."""
    rng = np.random.default_rng(0)

    def recorded(u):
        cheap = (u.label == "cold") == (rng.random() < agreement)
        return {"columns": {"mic": "cheap" if cheap else "studio", "sex": "fm"[rng.integers(2)]}}

    def posteriors(u):
        return [0.8, 0.2] if (u.columns["mic"] == "cheap") == (rng.random() < 0.9) else [0.2, 0.8]

    outcome = changed(make_outcome(speakers=600, clips=1, folds=True), recorded)
    return with_scores(outcome, posteriors)


def test_a_confound_stands_beside_the_headline(tmp_path):
    text = publish(by_microphone(0.85), tmp_path)
    assert "\n- Confound: with mic balanced" in text.partition("Shortcuts on")[0]
    assert "with sex" not in text
    assert (
        "with a confound balanced" in (tmp_path / "report.html").read_text().partition("<nav>")[0]
    )

    rows = {(r["column"], r["level"]): r for r in read_tsv(tmp_path / "groups.tsv")}
    balanced = rows["mic", "(balanced)"]
    assert " ".join(balanced).startswith("system column level n speakers uar uar_low uar_high")
    assert float(balanced["uar_low"]) < 50 < float(balanced["uar_high"]) < 60
    assert float(rows["sex", "(balanced)"]["uar_low"]) > 70

    clips = read_tsv(tmp_path / "only/test/clips.tsv")
    truth, decided, mic = (np.array([c[k] for c in clips]) for k in ("truth", "decision", "mic"))
    weights = np.zeros(len(clips))
    for level in ("cheap", "studio"):
        uar = balanced_accuracy_score(truth[mic == level], decided[mic == level])
        assert float(rows["mic", level]["uar"]) == pytest.approx(100 * uar, abs=0.01)
        cold, healthy = ((mic == level) & (truth == name) for name in ("cold", "healthy"))
        weights[cold], weights[healthy] = np.array([healthy.sum(), cold.sum()]) / sum(mic == level)
    uar = balanced_accuracy_score(truth, decided, sample_weight=weights)
    assert float(balanced["uar"]) == pytest.approx(100 * uar, abs=0.01)


def test_a_system_that_does_not_use_the_confound_is_not_accused():
    outcome = replace(
        by_microphone(0.85), systems=make_outcome(speakers=600, clips=1, folds=True).systems
    )
    assert notes.confounds(Findings(outcome)) == []


def test_a_column_that_gives_the_label_away_cannot_be_balanced():
    outcome = by_microphone(1.0)
    assert "mic cannot be balanced" in said(outcome)
    row = rows_of(Findings(outcome).groups.tsv())[2]
    assert (row["level"], row["n"], row["uar"]) == ("(balanced)", "0", "")


def test_a_confound_of_a_number():
    rng = np.random.default_rng(0)
    outcome = changed(
        make_numbers(speakers=600, clips=1, folds=True),
        lambda u: {
            "columns": {"ward": "old" if float(u.label) + rng.normal(0, 15) > 49 else "young"}
        },
    )
    assert notes.confounds(Findings(outcome)) == []
    findings = Findings(
        with_scores(outcome, lambda u: [62 if u.columns["ward"] == "old" else 36] * 3)
    )
    assert notes.confounds(findings) == ["ward"]
    assert findings.shortcuts.strongest == "column ward"
    assert (
        findings.groups.by_column["ward"]["(balanced)"].scores["only"].high
        > findings.results.chance
    )


def described(u):
    number = int(u.speaker[-4:])
    return {
        "columns": {
            "age": "" if number % 10 == 0 else f"{18 + number * 7 % 50},5",
            "grade": str(number % 3 * 5),
            "site": "Lone Pine" if number in (2, 5) else f"<b>{number % 2}",
            "who": f"Mrs Private{number}",
            "record": str(770_000 + 13 * number),
            "first_name": ["Anna", "Maria"][number % 2],
            "comment": "Private matter" if number == 8 else "",
            "country": "DE",
        }
    }


def test_suitable_columns_and_their_levels():
    clips = changed(make_outcome(speakers=120), described).corpus.utterances
    found = {column.name: column for column in columns.suitable(clips)}
    assert list(found) == ["age", "grade", "site"]
    assert found["grade"].levels == ["0", "5", "10"]
    age = found["age"]
    assert age.levels == [
        *("under 30", "30 to under 40", "40 to under 50", "50 to under 60", "60 and over"),
        "(missing)",
    ]
    assert age.level_of["patient0002-take0"] == "30 to under 40"


def test_the_page_names_nobody(tmp_path):
    publish(changed(make_outcome(skills={"only": 1.0}, speakers=120), described), tmp_path)
    assert "Lone Pine" in (tmp_path / "groups.tsv").read_text()
    assert "Mrs Private2" in (tmp_path / "only/test/clips.tsv").read_text()
    for name in ("report.html", "RESULTS.md", "details.md", "results.tex"):
        text = (tmp_path / name).read_text()
        assert not [word for word in ("Private", "Anna", "Lone Pine", "770026") if word in text]
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;1" in page
    assert "30 to under 40" in page


def test_without_speakers_a_column_of_many_values_is_not_spelt_out():
    outcome = make_outcome(folds=True, by_clip=True)
    outcome = changed(outcome, lambda u: {"speaker": u.id, "columns": {"donor": u.speaker}})
    (table,) = Findings(outcome).groups.section().tables[:1]
    assert [row[0] for row in table.rows] == ["(balanced)"]


def test_a_class_with_few_speakers_in_a_level_is_left_off_the_page():
    def recorded(u):
        rare = (u.label == "healthy" and int(u.speaker[-4:]) < 60) or u.speaker == "patient0000"
        return {"columns": {"ward": "small" if rare else "large"}}

    outcome = changed(make_outcome(speakers=300, clips=1, folds=True), recorded)
    large, small, _ = Findings(outcome).groups.section().tables[0].rows
    assert "–" not in large
    assert small[:5] == ["small", "31", "31", "–", "–"]
    assert "[" in small[5]
