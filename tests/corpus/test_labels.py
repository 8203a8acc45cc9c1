"""``--target`` and ``--map``."""

import numpy as np
import pytest

from paraling.corpus.options import Options, parse_map
from paraling.errors import UserError


def ages(bench, labels):
    rows = [{"file": f"{i}.wav", "label": label, "speaker": i} for i, label in enumerate(labels)]
    for row in rows:
        bench.clip(row["file"])
    return bench.table(rows)


def test_many_numbers_need_a_target_and_few_are_classes(bench):
    table = ages(bench, [*range(12)] * 3)
    assert "--target number" in bench.refusal(table)
    assert bench.prepare(table, target="class").target == "class"
    assert bench.prepare(table, target="number").target == "number"
    assert bench.prepare("").target == "number"


def test_a_few_numbers_are_classes_by_default(bench):
    assert bench.prepare(ages(bench, [*range(5)] * 3)).target == "class"


def test_splits_are_stratified_by_the_number(bench, caplog):
    values = np.random.default_rng(0).permutation(100)
    with caplog.at_level("INFO"):
        corpus = bench.prepare(ages(bench, values), target="number")
    for split, size in (("train", 60), ("dev", 20), ("test", 20)):
        part = np.array([float(u.label) for u in corpus.utterances if u.split == split])
        assert abs(len(part) - size) <= 2
        assert abs(np.mean(part < 50) - 0.5) <= 0.1
        assert abs(part.mean() - 49.5) < 4
        assert f"from {part.min():g} to {part.max():g}, mean {part.mean():.4g}" in caplog.text


def test_numbers_are_read_however_they_are_typed(bench):
    typed = {"3": 3, "003": 3, "3,0": 3, "2,5": 2.5, "−1,5": -1.5, "1e1": 10, "1,250": 1.25}
    found = bench.by_name(ages(bench, [*typed, *range(20, 30)]), target="number")
    assert [float(found[f"{i}.wav"].label) for i in range(len(typed))] == list(typed.values())
    assert {found[f"{i}.wav"].label for i in range(3)} == {"3"}


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["NA"], "'NA' is not a number"),
        (["nan"], "'nan' is not a number"),
        (["inf"], "'inf' is not a number"),
        ([">90"], "'>90' is not a number"),
        (["1,250"], "the comma in '1,250' may mark decimals or thousands"),
        (["1.250", "2,5"], "the point in '1.250' may mark thousands"),
    ],
)
def test_labels_that_are_no_clear_numbers_are_refused(bench, labels, cause):
    table = ages(bench, [*labels, *range(12)])
    assert f"row 2: {cause}" in bench.refusal(table, target="number")
    assert "0.wav" not in bench.by_name(table, target="number", map={labels[0]: ""})


def test_numbers_must_vary_and_be_enough(bench):
    assert "Every label to train on is 7" in bench.refusal(ages(bench, [7] * 9), target="number")
    assert "too few speakers" in bench.refusal(ages(bench, range(4)), target="number")


def test_a_map_renames_merges_and_leaves_out(bench):
    table = ages(bench, ["mild", "severe, acute", "well", "unsure", ""] * 3)
    (bench.root / "3.wav").unlink()
    corpus = bench.prepare(table, map=parse_map("mild=ill, severe, acute=ill,unsure=,?="))
    labels = {u.name: u.label for u in corpus.utterances}
    assert labels == {f"{i}.wav": ["ill", "ill", "well"][i % 5] for i in range(15) if i % 5 < 3}
    assert "Clips that --map left out: 6." in corpus.notes
    assert bench.prepare("") == corpus


def test_a_map_may_swap_labels_or_make_numbers_of_them(bench):
    table = ages(bench, ["low", "high"] * 6)
    assert bench.by_name(table, map={"low": "high", "high": "low"})["0.wav"].label == "high"
    assert (
        bench.by_name(table, map={"low": "1", "high": "5"}, target="number")["1.wav"].label == "5"
    )


def test_another_label_column_forgets_the_target_and_the_map(bench):
    table = bench.table([row | {"mood": row["label"].upper()} for row in bench.rows()])
    bench.prepare(table, target="number", map={"cold": "1", "well": "0"})
    corpus = bench.prepare("", columns={"label": "mood"})
    assert (corpus.target, corpus.utterances[0].label) == ("class", "COLD")


def test_a_map_that_cannot_be_meant_is_refused(bench):
    table = ages(bench, ["cold", "well"] * 3)
    assert "'cold'" in bench.refusal(table, map={"colt": "ill"})
    assert "every clip" in bench.refusal(table, map={"cold": "", "well": ""})


@pytest.mark.parametrize("text", ["cold", "a=b,a=c", "=b", "a=b=c", "a=b,c"])
def test_a_map_of_the_wrong_form_is_refused(text):
    with pytest.raises(UserError, match="--map"):
        parse_map(text)


def test_an_unknown_target_is_refused():
    with pytest.raises(UserError, match="class or number"):
        Options(target="age")
