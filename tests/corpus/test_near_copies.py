"""The search for clips that hold one recording."""

import io
import itertools

import numpy as np
import pytest
import soundfile
import soxr

from paraling.corpus import copies, facts
from paraling.corpus.stamp import Stamp
from paraling.io import audio
from paraling.io.audio import Source

TIME = np.arange(16000) / 16000


def vowel(seed):
    """Another take of one vowel: the same pitch contour, formants and length."""
    rng = np.random.default_rng(seed)
    wander = np.interp(TIME, np.linspace(0, 1, 100), rng.normal(0, 0.01, 100))
    phase = 2 * np.pi * np.cumsum((120 + 20 * TIME) * (1 + wander)) / 16000
    voice = sum(np.sin(k * phase) / (1 + abs(k - 5)) for k in range(1, 30))
    return np.float32(0.1 * np.hanning(16000) * voice + rng.normal(0, 1e-3, 16000))


def coded(samples, rate, container, subtype=None):
    file = io.BytesIO()
    soundfile.write(file, soxr.resample(samples, 16000, rate), rate, subtype, format=container)
    file.seek(0)
    return audio.conform(*soundfile.read(file))


def sketches(clips):
    return np.array([copies.sketch(np.float32(clip)) for clip in clips])


CHANGES = {
    "mp3": lambda clip: coded(clip, 44100, "MP3"),
    "mp3 with delay and padding": lambda clip: np.pad(coded(clip, 8000, "MP3"), (2210, 700)),
    "vorbis": lambda clip: coded(clip, 16000, "OGG"),
    "opus": lambda clip: coded(clip, 16000, "OGG", "OPUS"),
    "telephone": lambda clip: coded(clip, 8000, "WAV", "ULAW"),
    "quieter and inverted": lambda clip: coded(-0.1 * clip, 16000, "WAV"),
    "in silence": lambda clip: np.pad(clip, (40001, 12345)),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_copy_is_found_and_another_take_is_not(change):
    takes = [vowel(seed) for seed in range(12)]
    changed = sketches(change(take) for take in takes[3:6])
    assert copies.matches(changed, sketches(takes).astype(np.int8)) == [(0, 3), (1, 4), (2, 5)]
    assert copies.matches(np.r_[sketches(takes), changed]) == [(3, 12), (4, 13), (5, 14)]


def test_folding_gives_the_whole_clips_transform():
    clip = np.pad(np.random.default_rng(0).normal(size=20000), 200).astype(np.float32)
    expected = np.abs(np.fft.rfft(clip, 4 * 8192))[::4]
    np.testing.assert_allclose(copies._magnitudes(clip), expected, atol=1e-3)


def test_a_sketch_stays_as_models_have_stored_it():
    clip = np.sin(np.arange(20000.0) ** 2.5 % 1000).astype(np.float32)
    assert copies.VERSION == 1
    np.testing.assert_allclose(
        copies.sketch(clip)[::32], [14, 57, -44, 46, 44, -34, 77, 30], atol=1
    )


PLAIN = {
    "silence": lambda rng: 0 * TIME,
    "offset": lambda rng: 0 * TIME + rng.uniform(),
    "tone": lambda rng: np.sin(2 * np.pi * rng.uniform(50, 4000) * TIME),
    "one tone in noise": lambda rng: np.sin(2 * np.pi * 440 * TIME) + hiss(rng, -4, 0),
    "one hum in noise": lambda rng: HUM + hiss(rng, -2, 0),
    "click": lambda rng: np.pad(
        rng.normal(size=600) * rng.uniform(0.6, 0.98) ** np.arange(600), 500
    ),
    "a few samples": lambda rng: rng.normal(size=rng.integers(1, 300)),
}
HUM = sum(np.sin(2 * np.pi * 50 * k * TIME + k) / k for k in range(1, 30))


def hiss(rng, least, most):
    return rng.normal(0, 10 ** rng.uniform(least, most), 16000)


@pytest.mark.parametrize("make", PLAIN.values(), ids=PLAIN)
def test_plain_sounds_are_no_copies_of_each_other(make):
    rng = np.random.default_rng(1)
    assert copies.matches(sketches(make(rng) for _ in range(200))) == []


def test_hashing_finds_what_comparing_all_pairs_does_with_little_of_the_work():
    rng = np.random.default_rng(0)

    def compared(count):
        rows = rng.normal(size=(count, copies.SIZE))
        rows[-50:] = 0.8 * rows[:50] + 0.6 * rows[-50:]
        assert copies.matches(rows) == [(i, count - 50 + i) for i in range(50)]
        return sum(len(first) for first, _ in copies._candidates(rows > 0))

    assert compared(8000) < 6 * compared(2000)
    assert copies.matches(np.empty((0, copies.SIZE))) == []


def measure(sources, folder):
    found = facts.gather(sources, Stamp([], []), folder / "facts.json", threads=1)
    return {source: fact for source, fact in found.items() if isinstance(fact, facts.Facts)}


def test_groups_join_exact_and_near_copies_but_not_silences_or_windows(tmp_path):
    tone = 0.3 * np.sin(2 * np.pi * 440 * TIME)
    clips = {
        "a.wav": vowel(0),
        "b.wav": vowel(0),
        "c.mp3": vowel(0),
        "d.wav": vowel(1),
        "e.wav": tone,
        "f.wav": tone,
        "g.wav": 0 * tone,
        "h.wav": 0 * tone,
        "long.wav": np.pad(vowel(2), 16000),
        "call.wav": np.stack([vowel(3), vowel(1)], axis=1),
    }
    for name, clip in clips.items():
        soundfile.write(tmp_path / name, clip, 16000)
    *wholes, long, call = (str(tmp_path / name) for name in clips)
    a, b, c, d, e, f, *_ = sources = list(map(Source, wholes))
    sides = [Source(call, channel=0), Source(call, channel=1)]
    sources += [Source(long, end=2.5), Source(long, start=0.5), *sides]
    measured = measure(sources, tmp_path)
    assert copies.groups(measured) == [[a, b, c], [d, sides[1]], [e, f]]
    assert measure(sources, tmp_path) == measured


@pytest.mark.parametrize("name", ["emodb", "laryngitis", "turev", "manybabies", "bodysounds"])
def test_readings_of_one_text_are_no_copies(corpora, tmp_path, name):
    sources = [Source(str(path)) for path in audio.find(corpora / name / "audio")]
    assert copies.groups(measure(sources, tmp_path)) == []


def test_the_copies_among_the_coughs_have_the_same_waveform(corpora, tmp_path):
    measured = measure([Source(str(p)) for p in audio.find(corpora / "coughs")], tmp_path)
    pairs = [pair for group in copies.groups(measured) for pair in itertools.pairwise(group)]
    near = [(a, b) for a, b in pairs if measured[a].digest != measured[b].digest]
    assert len(near) > 20
    for pair in near:
        one, other = map(audio.read, pair)
        size = len(one) + len(other)
        lags = np.fft.irfft(np.fft.rfft(one, size) * np.fft.rfft(other, size).conj(), size)
        assert np.abs(lags).max() > 0.9 * np.linalg.norm(one) * np.linalg.norm(other)
