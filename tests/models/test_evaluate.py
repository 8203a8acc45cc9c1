"""A saved model on another labelled corpus."""

import numpy as np
import pytest
import soundfile

from models.test_models import HERE
from models.training import PITCHES, RATE, train, utterance, write_corpus
from paraling.errors import UserError
from paraling.evaluate import main
from recipe import read_tsv, write_tsv


@pytest.fixture
def rows(tmp_path):
    return write_corpus(tmp_path)


@pytest.fixture
def evaluate(command, tmp_path):
    """Evaluates a model on rows, and gives its one row of results."""

    def run(model, rows, *options):
        command(main, model, write_tsv(tmp_path / "labels.tsv", rows), tmp_path / "out", *options)
        (result,) = read_tsv(tmp_path / "out/results.tsv")
        return result

    return run


def test_mapped_labels_are_scored_and_declined_clips_counted(evaluate, pitch_model, rows, tmp_path):
    for row, label in zip(rows, ["child", "low"] * 4 + ["low", "low", "?!", "low"], strict=True):
        row["label"] = label
    soundfile.write(rows[-1]["file"], np.zeros(RATE), RATE)
    with pytest.raises(UserError, match=r"'child', on 4 clips(.|\n)*high, low. Rename.*--map"):
        evaluate(pitch_model, rows)
    assert not (tmp_path / "out/results.tsv").exists()

    result = evaluate(pitch_model, rows, "--map", "child=high,?!=")
    assert float(result["declined"]) == pytest.approx(100 / 11, abs=0.1)
    assert float(result["decided_uar"]) == pytest.approx(100 * (1 + 5 / 6) / 2, abs=0.1)
    assert "it is silent" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_a_quieter_mp3_of_a_training_clip_is_refused(evaluate, pitch_model, rows, tmp_path):
    soundfile.write(tmp_path / "seen.mp3", utterance(PITCHES["high"], 2) / 3, RATE)
    rows[0]["file"] = "seen.mp3"
    with pytest.raises(UserError, match=r"trained on 1 of these 12 clips.*\n  seen\.mp3\n"):
        evaluate(pitch_model, rows)
    assert not (tmp_path / "out/results.tsv").exists()


def test_numbers_are_scored_as_numbers(evaluate, rows, tmp_path):
    rows = [row | {"label": PITCHES[row["label"]]} for row in rows]
    assert 0 < float(evaluate(train(tmp_path / "model", "number"), rows)["mae"]) < 1.5


def test_format_1_says_that_it_cannot_know_its_training_clips(evaluate, rows, tmp_path):
    evaluate(HERE / "format1_best_classic", rows, "--map", "high=CDS,low=ADS")
    assert "no usable record" in (tmp_path / "out/RESULTS.md").read_text(encoding="utf-8")


def test_an_experiments_results_are_not_overwritten(evaluate, pitch_model, rows, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/results.tsv").touch()
    with pytest.raises(UserError, match="Give another folder"):
        evaluate(pitch_model, rows)
