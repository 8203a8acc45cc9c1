import subprocess
import sys
from dataclasses import replace

import pytest
import yaml

from paraling.errors import UserError
from paraling.io.files import write_text
from paraling.report import tables
from paraling.report.compare import compare
from paraling.report.decisions import Decisions
from paraling.report.findings import score
from paraling.report.markup import render
from report.outcomes import ROOT, SKILLS, changed, make_numbers, make_outcome, without_test_labels


@pytest.fixture
def stored(tmp_path):
    def store(name, outcome, **conf):
        write_text(tmp_path / name / "decisions.json", Decisions.of(score(outcome)).json())
        (tmp_path / name / "conf.yaml").write_text(yaml.safe_dump({"seed": 0} | conf))
        return tmp_path / name

    return store


def test_an_ablation_against_the_default(stored):
    default = make_outcome()
    ablation = make_outcome(skills=SKILLS | {"strong": 0.0, "new": 1.0})
    first = stored("default", default, nodes={"dnn": {"context": 7, "layers": 3}})
    second = stored("short", ablation, nodes={"dnn": {"context": 1, "layers": 3}, "new": {"c": 1}})
    settings, table, remarks = compare([first, second])
    assert settings.rows == [["nodes.dnn.context", "7", "1"], ["nodes.new", "–", "present"]]
    rows = {row[0]: row[1:] for row in table.rows}
    assert rows["strong"][0] == str(score(default).final["strong"].score)
    assert rows["strong"][2].startswith("−")
    assert rows["strong"][3] == "<0.001*"
    assert rows["guess"][3] == "1.000"
    assert rows["new"][0] == "–"
    assert "DIFFERENT" not in remarks.text()


def test_systems_of_one_experiment(stored):
    outcome = make_outcome()
    exp = stored("default", outcome)
    _, paired, _ = compare([exp], ["baseline_svm", "strong", "guess"])
    assert paired.rows == tables.paired(score(outcome))[1].rows
    with pytest.raises(UserError, match="nearest valid one is 'strong'"):
        compare([exp], ["strng"])


def test_other_folds_are_flagged_and_cut_to_the_common_clips(stored):
    text = render(
        compare([stored("a", make_outcome()), stored("b", make_outcome(folds=True))]), "text"
    )
    assert "DIFFERENT FOLDS" in text
    assert "Only 96 of the 288" in text
    assert text.count("1.000") == 3


def test_other_corpora_are_flagged_or_refused(stored):
    outcome = make_outcome()
    first = stored("a", outcome)
    retrained = changed(outcome, lambda u: {"digest": u.id} if u.split == "train" else {})
    assert "DIFFERENT CORPORA" in compare([first, stored("b", retrained)])[-1].text()
    with pytest.raises(UserError, match="no test clip in common"):
        compare([first, stored("c", make_outcome(seed=1))])
    relabelled = changed(outcome, lambda u: {"label": "cold"} if u.id.endswith("1") else {})
    with pytest.raises(UserError, match="different labels to 12"):
        compare([first, stored("d", relabelled)])


def test_hidden_test_labels_leave_dev(stored):
    outcome = make_outcome()
    hidden = replace(without_test_labels(outcome), seed=1)
    assert "96 dev clips" in compare([stored("a", outcome), stored("b", hidden)])[1].title


def test_numbers_are_compared_by_their_errors(stored):
    better = make_numbers({"baseline_svm": 5.0})
    first, second = stored("a", make_numbers()), stored("b", better)
    _, table, _ = compare([first, second])
    assert table.title.startswith("MAE on 96 test clips")
    _, _, error, gain, p = table.rows[0]
    assert error == str(score(better).final["baseline_svm"].score)
    assert gain.startswith("+")
    assert p.endswith("*")
    with pytest.raises(UserError, match="some predict a class and others a number"):
        compare([first, stored("c", make_outcome())])


def test_the_step(stored, tmp_path):
    def run(*arguments):
        command = [sys.executable, ROOT / "steps/compare_experiments.py", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    done = run(
        stored("a", make_outcome()), stored("b", make_outcome(), seed=1), "--format=markdown"
    )
    assert "| seed | 0 | 1 |" in done.stdout
    refused = run(tmp_path / "absent")
    assert refused.returncode == 1
    assert refused.stderr.startswith("error:")
    assert "stage 8" in refused.stderr
