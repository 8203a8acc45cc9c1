"""predict.py on files as users bring them."""

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

import paraling
from models.test_models import HERE, clip
from models.training import PITCHES, RATE, train, write_corpus
from paraling.errors import UserError
from paraling.predict import main
from recipe import ROOT

SAMPLES = np.round(clip(150) * 32768) / 32768


def predict(*paths):
    """Its rows by base name, as bytes decoded like file names, and its errors."""
    words = [sys.executable, ROOT / "steps/predict.py", HERE / "format1", *paths]
    done = subprocess.run(
        words, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert b"Traceback" not in done.stderr
    assert bool(done.returncode) == (b"error:" in done.stderr)
    rows = csv.DictReader(os.fsdecode(done.stdout).splitlines(keepends=True), delimiter="\t")
    return {row.pop("file").rpartition("/")[2]: row for row in rows}, done.stderr.decode()


def test_any_form_or_name_of_a_clip_gets_its_answer(tmp_path):
    plain = tmp_path / "plain.wav"
    soundfile.write(plain, SAMPLES, 16000)
    for subtype in "PCM_24", "PCM_32", "FLOAT":
        soundfile.write(tmp_path / f"{subtype}.WAV", SAMPLES, 16000, subtype, format="WAVEX")
    soundfile.write(tmp_path / "stereo.flac", np.c_[SAMPLES, SAMPLES], 16000)
    data = plain.read_bytes()
    (tmp_path / "streamed.wav").write_bytes(data[:40] + bytes(4) + data[44:])
    for name in "咳.wav", os.fsdecode(b"caf\xe9.wav"), 'a\t"b",\n$(c).wav':
        shutil.copy(plain, tmp_path / name)
    rows, _ = predict(tmp_path)
    assert set(rows) == {path.name for path in tmp_path.iterdir()}
    assert all(row == rows["plain.wav"] for row in rows.values())


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="FFmpeg is not installed")
def test_other_rates_and_lossy_forms_get_an_answer(tmp_path):
    for rate, name in (8000, "a.wav"), (96000, "b.wav"), (44100, "c.mp3"), (48000, "d.ogg"):
        soundfile.write(tmp_path / name, soxr.resample(SAMPLES, 16000, rate), rate)
    subprocess.run(["ffmpeg", "-v", "error", "-i", "b.wav", "e.m4a"], cwd=tmp_path, check=True)
    rows, _ = predict(tmp_path)
    assert [float(row["C"]) + float(row["NC"]) for row in rows.values()] == pytest.approx(
        [1] * 5, abs=1e-5
    )


def test_bad_files_are_all_named_and_the_good_ones_labelled(tmp_path):
    soundfile.write(tmp_path / "good.wav", SAMPLES, 16000)
    soundfile.write(tmp_path / "nan.wav", SAMPLES * np.nan, 16000, "FLOAT")
    (tmp_path / "cut.wav").write_bytes((tmp_path / "good.wav").read_bytes()[:9000])
    (tmp_path / "text.wav").write_text("no sound")
    (tmp_path / "empty.wav").touch()
    rows, errors = predict(tmp_path, tmp_path / "gone.wav")
    assert list(rows) == ["good.wav"]
    assert all(f"{name}.wav" in errors for name in ("nan", "cut", "text", "empty", "gone"))


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"))


def column(rows, name):
    return [row[name] for row in rows]


def test_a_list_gives_what_its_clips_give_alone(pitch_model, rows):
    model, paths = paraling.load(pitch_model), column(rows, "file")
    alone = [model.predict(path) for path in paths]
    assert [answer.label for answer in alone] == column(rows, "label")
    pairs = [soundfile.read(path) for path in paths]
    arrays = [samples for samples, _ in pairs]
    table = Path(paths[0]).with_name("labels.tsv")
    for given in [paths], [np.array(paths)], [pairs], [iter(pairs)], [arrays, RATE], [table]:
        scores = [answer.scores for answer in model.predict(*given)]
        assert scores == [pytest.approx(answer.scores, abs=1e-5) for answer in alone]
    assert model.predict(pairs[0]) == alone[0] and model.predict([]) == []
    assert len(model.predict(tuple(pairs[:2]))) == 2
    with pytest.raises(UserError, match="not a clip"):
        model.predict([None])
    with pytest.raises(UserError, match="12 clips, but 1 speakers"):
        model.predict(paths, speakers=["ann"])


def test_tables_and_data_directories_are_predicted(command, pitch_model, rows, tmp_path):
    table = Path(rows[0]["file"]).with_name("labels.tsv")
    (tmp_path / "wav.scp").write_text("".join(f"u{k} {rows[k]['file']}\n" for k in range(3)))
    printed = command(main, pitch_model, table, tmp_path)
    assert column(printed, "label") == column(rows + rows[:3], "label")


def test_a_declined_clip_has_a_mark_its_posteriors_and_a_reason(
    command, caplog, pitch_model, tmp_path
):
    soundfile.write(tmp_path / "hush.wav", np.zeros(RATE), RATE)
    (forced,) = command(main, "--always-decide", pitch_model, tmp_path)
    assert forced["label"] in PITCHES and not caplog.text
    assert command(main, pitch_model, tmp_path) == [forced | {"label": "?"}]
    assert "hush.wav is declined: it is silent" in caplog.text


def test_a_number_comes_with_its_interval(command, rows, tmp_path):
    soundfile.write(tmp_path / "hush.wav", np.zeros(RATE), RATE)
    model = train(tmp_path / "model", "number")
    *printed, silent = command(main, model, *column(rows, "file"), tmp_path / "hush.wav")
    assert list(silent) == ["file", "value", "low", "high"] and silent["value"] == "?"
    low, value, high = (np.array(column(printed, name), float) for name in ("low", "value", "high"))
    assert value == pytest.approx([PITCHES[row["label"]] for row in rows], abs=2.5)
    assert (low < value).all() and (value < high).all()


def test_the_operating_point_decides(pitch_model, rows, tmp_path):
    paths = column(rows, "file")
    posteriors = [answer.scores["low"] for answer in paraling.load(pitch_model).predict(paths)]
    threshold = np.mean(sorted(posteriors)[2:4])
    answers = paraling.load(train(tmp_path, operating=("low", threshold))).predict(paths)
    assert [answer.label == "low" for answer in answers] == [p > threshold for p in posteriors]
    assert [answer.label for answer in answers].count("low") == 9


def test_a_model_that_normalises_by_speaker_needs_their_other_clips(command, rows, tmp_path):
    model, paths = paraling.load(train(tmp_path, by_speaker=True)), column(rows, "file")
    assert "needs 5" in model.predict(paths[0]).reason
    assert {answer.label for answer in model.predict(paths)} == {"?"}
    answers = model.predict(paths, speakers=[0, 1, 0] * 4)
    assert [answer.label == "?" for answer in answers] == [False, True, False] * 4
    own = [path for number, path in enumerate(paths) if number % 3 != 1]
    assert model.predict(own, speakers="a" * 8) == [a for a in answers if a.label != "?"]
    utt2spk = tmp_path / "utt2spk"
    utt2spk.write_text("".join(f"{Path(row['file']).name} {row['speaker']}\n" for row in rows))
    for words in [Path(paths[0]).parent], [*paths, "--utt2spk", utt2spk]:
        assert column(command(main, tmp_path, *words), "label") == column(rows, "label")
