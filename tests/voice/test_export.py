"""export_features.py on files and tables as users bring them."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

from paraling import export
from paraling.corpus.options import Options
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.io import audio
from paraling.io.cells import inert
from paraling.nodes.features.llfpc import Llfpc
from paraling.nodes.features.voice_report import MEASURES
from recipe import ROOT
from voice.signals import harmonic

TABLE = """file,label,speaker,age,note,hnr_db
low.wav,malade,007,-3.5,"=SUM(A1,A2)",1
high.wav,-ve,José,41,"two
lines",2
silent.wav,malade,012,,@home,3
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, samples in ("low", harmonic(110)), ("high", harmonic(220)), ("silent", np.zeros(800)):
        soundfile.write(f"{name}.wav", samples, RATE)
    (tmp_path / "labels.csv").write_text(TABLE, encoding="utf-8")
    return tmp_path


def run(feature, *clips, out="out.csv", **options):
    export.export(feature, clips, Path(out), Options(**options), 1)
    with Path(out).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_the_step_writes_a_corpus_with_its_columns_and_named_values(study):
    step = [sys.executable, ROOT / "steps/export_features.py", "voice_report", "labels.csv"]
    done = subprocess.run([*step, "--nj", "2", "jobs.csv"], capture_output=True, text=True)
    assert not done.returncode, done.stderr
    table = pd.read_csv("jobs.csv", dtype={"speaker": str})
    assert list(table) == ["file", "label", "speaker", "age", "note", "corpus_hnr_db", *MEASURES]
    assert table.file.tolist() == ["low.wav", "high.wav", "silent.wav"]
    assert table.speaker.tolist() == ["007", "José", "012"]
    assert table.label.tolist() == ["malade", "'-ve", "malade"]
    assert (table.note[0], table.note[2], table.age[0]) == ("'=SUM(A1,A2)", "'@home", -3.5)
    np.testing.assert_allclose(table.f0_median_hz, [110, 220, np.nan], rtol=0.001)
    assert (study / "jobs.csv").read_bytes().startswith(b"\xef\xbb\xbffile,")

    assert {run("voice_report", "labels.csv")[2][name] for name in MEASURES} == {""}
    assert (study / "out.csv").read_bytes() == (study / "jobs.csv").read_bytes()


def test_values_are_the_features_own_to_the_last_bit(study):
    (row,) = run("llfpc", "low.wav")
    assert (study / "out.csv").read_bytes().startswith(b"file,log_mel1_mean,")
    assert row.pop("file") == "low.wav"
    expected = Llfpc().extract(audio.read(audio.Source("low.wav")))
    assert np.array_equal(np.array(list(row.values()), np.float32), expected)


def test_segments_and_corpus_options(study):
    (study / "parts.tsv").write_text(
        "Rec\tstart\tend\tlabel\nlow.wav\t0\t0.2\ta\nlow.wav\t0.2\t0.5\tb\n"
    )
    rows = run("llfpc", "parts.tsv", columns={"file": "Rec"}, map={"a": "first"})
    found = [(row["start"], row["end"], row["label"]) for row in rows]
    assert found == [("0", "0.2", "first"), ("0.2", "0.5", "b")]


def test_clips_that_two_corpora_name_alike_are_told_apart(study):
    for name in "a", "b":
        (study / name).mkdir()
        soundfile.write(f"{name}/1.wav", harmonic(110), RATE)
        (study / name / "labels.csv").write_text(f"file,{name}_only\n1.wav,x\n")
    first, second = run("llfpc", "a", "b")
    assert first["file"].endswith("a/1.wav") and second["file"].endswith("b/1.wav")
    assert (first["a_only"], first["b_only"], second["b_only"]) == ("x", "", "x")


def test_a_file_name_that_is_not_utf8_is_spelt_out(study):
    name = os.fsdecode(b"caf\xe9.wav")
    (study / "low.wav").rename(name)
    assert run("llfpc", name)[0]["file"] == r"caf\xe9.wav"


@pytest.mark.parametrize(
    ("clips", "out", "message"),
    [
        (["labels.csv"], "labels.csv", "one of the inputs"),
        (["."], "labels.csv", "one of the inputs"),
        (["labels.csv"], "link.csv", "one of the inputs"),
        (["low.wav"], "labels.csv", "not an earlier export"),
        (["low.wav"], "high.wav", "must name the CSV file"),
    ],
)
def test_it_overwrites_nothing_of_the_users(study, clips, out, message):
    (study / "link.csv").symlink_to("labels.csv")
    before = {path: path.read_bytes() for path in study.iterdir()}
    with pytest.raises(UserError, match=message):
        run("llfpc", *clips, out=out)
    assert {path: path.read_bytes() for path in study.iterdir()} == before


def test_a_bad_clip_leaves_the_earlier_export_unless_it_is_skipped(study, caplog):
    (study / "broken.wav").write_text("not audio")
    run("llfpc", "low.wav")
    before = {path: path.read_bytes() for path in study.iterdir()}
    with pytest.raises(UserError, match=r"broken\.wav.*--skip-bad"):
        run("llfpc", "high.wav", "broken.wav")
    with pytest.raises(UserError, match="no clip that can be read"):
        run("llfpc", "broken.wav", skip_bad=True)
    assert {path: path.read_bytes() for path in study.iterdir()} == before

    assert [row["file"] for row in run("llfpc", "broken.wav", "high.wav", skip_bad=True)] == [
        "high.wav"
    ]
    assert "broken.wav" in caplog.text


@pytest.mark.parametrize(
    ("feature", "message"), [("mfcc", "yields frames"), ("voicereport", "voice_report")]
)
def test_a_feature_without_a_vector_is_refused(study, feature, message):
    with pytest.raises(UserError, match=message):
        run(feature, "low.wav")


def test_only_what_a_spreadsheet_would_run_is_marked():
    harmless = ["007", "-3.5", "+1e-3", "-1,5", "-", "+", "a=b", "", "é"]
    assert list(map(inert, harmless)) == harmless
    for text in "=1+1", "+ve", "-1+1", "@A1", " =A1", "\t=A1":
        assert inert(text) == f"'{text}"
