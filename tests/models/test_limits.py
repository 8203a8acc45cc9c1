"""What a model declines, and what it must not."""

import csv

import numpy as np
import pytest
import soxr
from scipy import signal

import paraling
from benchmarks.alterations import ALTERATIONS, HARMLESS, NON_VOICE, coloured, non_voice
from models.test_models import HERE
from models.training import RATE, utterance
from paraling.dsp.traits import measure
from paraling.io import audio
from paraling.limits import Limits

VOICES = [utterance(pitch, 100 + k) for k, pitch in enumerate([4, -4] * 4)]
TELEPHONE = signal.butter(8, [300, 3400], "band", fs=RATE, output="sos")


@pytest.fixture(scope="module")
def model(pitch_model):
    return paraling.load(pitch_model)


def narrowed(samples):
    return soxr.resample(soxr.resample(samples, RATE, 8000), 8000, RATE)


def test_the_traits_of_a_known_signal():
    tone = 0.1 * np.sin(2 * np.pi * 1000 * np.arange(RATE // 2) / RATE)
    gap = np.zeros(RATE // 10)
    found = measure(np.concatenate([gap, gap, tone, gap, gap, gap, tone, gap]) + 0.3)
    assert found[:5] == pytest.approx((1.6, 0.2, 0.1, 0.3, 10 * np.log10(0.1**2 / 2)))
    noise = measure(narrowed(np.random.default_rng(0).normal(size=RATE)))
    assert noise.bandwidth == pytest.approx(3850, abs=150)
    assert noise.steadiness < 0.1 < 0.9 < measure(np.tile(tone, 4)).steadiness


@pytest.mark.parametrize("alteration", HARMLESS)
def test_a_voice_is_not_declined_for_a_harmless_change(model, alteration):
    rng = np.random.default_rng(0)
    answers = model.predict([HARMLESS[alteration](clip, rng) for clip in VOICES])
    assert [answer.reason for answer in answers] == [None] * len(VOICES)


@pytest.mark.parametrize("kind", NON_VOICE)
def test_a_sound_with_no_voice_is_declined(model, kind):
    rng = np.random.default_rng(0)
    reasons = [model.manifest.limits.objection(measure(non_voice(kind, rng))) for _ in range(40)]
    assert np.mean([reason is not None for reason in reasons]) > 0.95


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.zeros(RATE), "silent"),
        (0.1 * coloured(RATE, 1, np.random.default_rng(0)) * np.hanning(RATE), "noise"),
        (np.sin(np.arange(RATE) / 5), "fixed pitches"),
        (narrowed(VOICES[0]), "bandwidth is under"),
        (narrowed(VOICES[0])[3000:12000], "bandwidth is under"),
        (signal.sosfilt(TELEPHONE, VOICES[0]), "bandwidth is under"),
        (np.tile(VOICES[0], 15), "detect.py"),
        (VOICES[0][2000:3000], "shorter"),
    ],
)
def test_declining_gives_the_reason_and_keeps_the_scores(model, samples, reason):
    answer = model.predict(samples, RATE)
    forced = model.predict(samples, RATE, always_decide=True)
    assert answer.label == "?" and reason in answer.reason
    assert forced.label in model.classes and forced.reason is None
    assert forced.scores == answer.scores


def test_the_limits_follow_the_training_clips():
    narrow = [measure(narrowed(clip)) for clip in VOICES]
    limits = Limits.learn(narrow, np.zeros(len(narrow)))
    assert limits.objection(measure(narrowed(utterance(0, 200)))) is None
    assert "wider" in limits.objection(measure(utterance(0, 200)))

    # A class may be rare, and yet be steady noise. Silent clips teach nothing.
    hiss = [measure(np.random.default_rng(seed).normal(0, 0.1, RATE)) for seed in range(3)]
    silence = measure(np.zeros(RATE))
    clips = [measure(clip) for clip in VOICES] * 40 + hiss[:2] + [silence] * 20
    limits = Limits.learn(clips, np.repeat([0, 1, 0], [320, 2, 20]))
    assert limits.objection(hiss[2]) is None
    assert "silent" in limits.objection(silence)
    assert limits.objection(measure(np.sin(np.arange(RATE) / 5)))


def test_format_1_declines_silence_and_dither():
    dither = np.random.default_rng(0).integers(-1, 2, RATE).astype(np.int16)
    answers = paraling.load(HERE / "format1").predict([np.zeros(RATE), dither, VOICES[0]], RATE)
    assert [answer.reason for answer in answers] == ["it is silent", "it is silent", None]


@pytest.mark.parametrize("name", ["bodysounds", "manybabies"])
def test_real_clips_of_new_speakers_are_judged_unless_narrowed(corpora, name):
    with (corpora / name / "labels.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    train, test = ([row for row in rows if row["split"] == split] for split in ("train", "test"))

    def read(rows):
        return [audio.read(audio.Source(str(corpora / name / row["file"]))) for row in rows]

    strata = np.unique([row["label"] for row in train], return_inverse=True)[1]
    limits = Limits.learn([measure(clip) for clip in read(train)], strata)
    clips = read(test)
    assert np.mean([bool(limits.objection(measure(clip))) for clip in clips]) < 0.02
    phoned = [audio.conform(*ALTERATIONS["8 kHz"](clip, None)) for clip in clips[::5]]
    assert np.mean([bool(limits.objection(measure(clip))) for clip in phoned]) > 0.95
