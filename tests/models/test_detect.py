"""Timed events in long recordings, and the files that other programs open."""

import tracemalloc
from xml.etree import ElementTree

import numpy as np
import parselmouth
import pytest
import rustling
import soundfile
from parselmouth.praat import call

import paraling
from benchmarks.alterations import coloured
from benchmarks.detection import Span, errors
from models.training import PITCHES, RATE, train, utterance
from paraling.detect import summary
from paraling.detect.command import main
from paraling.detect.events import Event, join
from paraling.dsp import cutting
from paraling.dsp.cutting import Cutting, cut
from paraling.errors import UserError
from paraling.model import Prediction
from recipe import read_tsv

TRUTH = [Span(2, 3, "high"), Span(6, 7, "low"), Span(10, 16, "high"), Span(23, 24, "low")]


def noise(seconds, level=1e-4):
    return level * coloured(seconds * RATE, 1, np.random.default_rng(0)).astype(np.float32)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Voices as in TRUTH, and a beep at 19 s."""
    samples = noise(27)
    for seed, (start, end, label) in enumerate(TRUTH, 100):
        samples[start * RATE : end * RATE] += utterance(PITCHES[label], seed, end - start)
    samples[19 * RATE : 20 * RATE] += 0.1 * np.sin(np.arange(RATE) / 5)
    path = tmp_path_factory.mktemp("long") / "a night.wav"
    soundfile.write(path, samples, RATE)
    return path


def spans(rows):
    return [Span(float(row["start"]), float(row["end"]), row["label"]) for row in rows]


def near(found, truth, seconds):
    return found == [pytest.approx(span, abs=seconds) for span in truth]


def test_each_voice_is_one_event_and_a_beep_is_declined(command, caplog, pitch_model, recording):
    rows = command(main, pitch_model, recording)
    assert list(rows[0]) == ["file", "start", "end", "label", "high", "low"]
    assert near(spans(rows), TRUTH, 0.15)
    assert (
        "high: 2 in 0:00:07" in caplog.text and "declined: 1, where it holds fixed" in caplog.text
    )
    assert len(command(main, pitch_model, recording, "--always-decide")) == 5


def test_a_model_of_numbers_gives_timed_values(command, recording, tmp_path):
    rows = command(main, train(tmp_path / "model", "number"), recording, "--out", tmp_path)
    assert list(rows[0]) == ["file", "start", "end", "value", "low", "high"]
    assert float(rows[0]["value"]) > 1 and float(rows[-1]["value"]) < -1
    assert read_tsv(tmp_path / "summary.tsv")[0]["events"] == str(len(rows))


def test_other_programs_read_the_events_whatever_the_labels(command, recording, tmp_path):
    model = train(tmp_path / "model", names=('咳 "a" <b>&', "$x^$"))
    for form in "tsv", "textgrid", "eaf", "audacity":
        rows = command(main, model, recording, "--format", form, "--out", tmp_path / "out")
    found, stem = spans(rows), tmp_path / "out" / "a night"
    assert len(found) == 4 and read_tsv(f"{stem}.tsv") == rows

    grid = parselmouth.read(f"{stem}.TextGrid")
    queries = "Get start time of interval", "Get end time of interval", "Get label of interval"
    count = call(grid, "Get number of intervals", 1)
    intervals = [Span(*(call(grid, query, 1, k + 1) for query in queries)) for k in range(count)]
    assert [span for span in intervals if span.label] == found and grid.xmax == 27

    (tiers,) = rustling.read_elan(f"{stem}.eaf").tiers()
    marks = tiers["events"].annotations
    assert [Span(m.start_time / 1000, m.end_time / 1000, m.value) for m in marks] == found
    media = ElementTree.parse(f"{stem}.eaf").find("HEADER/MEDIA_DESCRIPTOR")
    assert media.get("MEDIA_URL") == recording.as_uri()

    lines = [line.split("\t") for line in stem.with_suffix(".txt").read_text("utf-8").splitlines()]
    assert [Span(float(start), float(end), label) for start, end, label in lines] == found
    assert {span.label for span in found} <= set(
        ElementTree.parse(f"{stem}.timeline.svg").getroot().itertext()
    )


def test_quiet_damaged_and_like_named_recordings(command, pitch_model, tmp_path):
    for name, samples in ("a/x.wav", noise(20)), ("a/x.flac", np.zeros(5)), ("b/x.wav", noise(1)):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(tmp_path / "in" / name, samples, RATE)
    (tmp_path / "in/a/bad.wav").write_text("no sound")
    out = tmp_path / "out"
    with pytest.raises(UserError, match=r"1 of 4 recordings(.|\n)*bad\.wav"):
        command(main, pitch_model, tmp_path / "in", "--format", "textgrid", "--out", out)
    grids = sorted(out.rglob("*.TextGrid"))
    assert [str(p.relative_to(out).with_suffix("")) for p in grids] == ["a/x-2", "a/x", "b/x"]
    assert all(call(parselmouth.read(str(p)), "Get number of intervals", 1) == 1 for p in grids)
    assert {row["events"] for row in read_tsv(out / "summary.tsv")} == {"0"}


def test_a_users_own_annotations_are_not_overwritten(command, pitch_model, recording, tmp_path):
    (tmp_path / "a night.eaf").write_text("days of work")
    with pytest.raises(UserError, match="did not write it"):
        command(main, pitch_model, recording, "--format", "eaf", "--out", tmp_path)
    assert (tmp_path / "a night.eaf").read_text() == "days of work"


def test_a_doubtful_sound_follows_its_neighbours_but_a_change_stays(pitch_model):
    def sound(start, high):
        return Event(start, start + 1, Prediction("", {"high": high, "low": 1 - high}))

    sounds = [sound(k, high) for k, high in enumerate([0.9, 0.4, 0.9, 0.1, 0.1])] + [sound(9, 0.45)]
    events = join(sounds, 0.5, paraling.load(pitch_model))
    found = [(event.start, event.end, event.answer.label) for event in events]
    assert found == [(0, 3, "high"), (3, 5, "low"), (9, 10, "low")]


def test_an_event_across_the_hour_counts_once_and_shares_its_time():
    events = {"snore": [Event(10, 12, None), Event(3599, 3603, None)]}
    assert [row[1:] for row in summary.hourly("f", 5400, events)] == [
        ["1", "0.00", "3600.00", "snore", "2", "3.00"],
        ["2", "3600.00", "5400.00", "snore", "0", "3.00"],
    ]
    assert list(summary.totals("f", 5400, events)) == [["f", "snore", "2", "6.00", "1.33", "4.00"]]


def test_sounds_are_found_at_any_gain_when_a_fan_starts(monkeypatch):
    samples = noise(100)
    samples[50 * RATE :] *= 20
    starts = np.arange(1.5, 99, 5.5)
    for first in (starts * RATE).astype(int):
        samples[first : first + RATE // 2] += np.random.default_rng(1).normal(0, 0.05, RATE // 2)
    whole = list(cut([samples], Cutting()))
    assert near([piece[:2] for piece in whole], [(start, start + 0.5) for start in starts], 0.06)
    assert len(whole[0].samples) == round((whole[0].end - whole[0].start + 0.4) * RATE)
    assert [piece[:2] for piece in cut([10 * samples], Cutting())] == [p[:2] for p in whole]

    monkeypatch.setattr(cutting, "_CHUNK_SECONDS", 7)
    streamed = list(cut(np.array_split(samples, 33), Cutting()))
    assert [piece[:2] for piece in streamed] == [piece[:2] for piece in whole]
    assert all(np.array_equal(a.samples, b.samples) for a, b in zip(streamed, whole, strict=True))


def test_endless_talk_is_cut_like_the_training_clips_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(cutting, "_CHUNK_SECONDS", 30)
    talk = utterance(0, 0, 10)
    list(cut([talk], Cutting()))  # Imports would count as memory.
    tracemalloc.start()
    pieces = np.array([piece[:2] for piece in cut([talk] * 90, Cutting(typical=2, longest=4))])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 90 * talk.nbytes / 2
    assert np.diff(pieces).min() > 0.99 and np.diff(pieces).max() < 4.01
    assert (pieces[1:, 0] >= pieces[:-1, 1]).all() and np.diff(pieces).sum() > 0.97 * 900


def test_the_benchmark_counts_each_kind_of_error():
    found = [Span(2, 3, "low"), Span(10, 11, "low"), Span(11, 16, "high"), Span(23, 30, "low")]
    assert errors([*found, Span(40, 41, "low")], TRUTH) == (1, 1, 2)
