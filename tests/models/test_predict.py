"""predict.py on files as users bring them."""

import csv
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
import soxr

from models.test_models import HERE, clip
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
