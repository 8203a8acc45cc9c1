import tracemalloc

import numpy as np
import pytest
from scipy.signal import find_peaks

from benchmarks import voice_agreement
from benchmarks.pitch_agreement import sample
from benchmarks.voice_agreement import ours, praat
from paraling.dsp import timing
from paraling.dsp.grid import RATE
from paraling.nodes.features.voice_report import MEASURES, VoiceReport
from voice.signals import VOWELS, glottal_flow, harmonic, rough_voice, scaled, spoken

NOISE = np.random.default_rng(0).normal(size=RATE)


def vowel(name="a", period=128):
    return scaled(spoken(glottal_flow(period, 0.6, RATE), name) + 1e-4 * NOISE)


def sentence(*parts):
    """Runs of syllables, five a second, with silences of so many seconds between them."""
    syllable = harmonic(125, RATE // 5) * (0.2 + 0.8 * np.hanning(RATE // 5))
    pieces = [
        np.tile(syllable, part) if isinstance(part, int) else np.zeros(int(part * RATE))
        for part in parts
    ]
    return scaled(np.concatenate(pieces))


def test_f0_statistics_of_a_glide():
    f0 = np.linspace(100, 200, 2 * RATE)
    found = ours(harmonic(f0, len(f0)))
    expected = {"median_hz": 150, "mean_hz": 150, "p10_hz": 110, "p90_hz": 190, "sd_hz": f0.std()}
    for name, value in (expected | {"sd_semitones": 12 * np.log2(f0).std()}).items():
        assert found[f"f0_{name}"] == pytest.approx(value, rel=0.02), name
    assert found["unvoiced_percent"] == found["voice_breaks_count"] == 0


def test_recovers_planted_jitter_and_shimmer():
    audio, periods, amplitudes = rough_voice(0.01, 0.05, count=300)
    steps = np.abs(np.diff(periods)).mean()
    planted = {
        "jitter_local_percent": 100 * steps / periods.mean(),
        "jitter_local_us": 1e6 * steps / RATE,
        "shimmer_local_percent": 100 * np.abs(np.diff(amplitudes)).mean() / amplitudes.mean(),
        "shimmer_local_db": np.abs(np.diff(20 * np.log10(amplitudes))).mean(),
    }
    found = ours(audio)
    assert {name: found[name] for name in planted} == pytest.approx(planted, rel=0.03)


@pytest.mark.parametrize("decibels", [5, 15, 30])
def test_recovers_a_planted_harmonics_to_noise_ratio(decibels):
    voice = harmonic(117.3, RATE, rolloff=2)
    audio = scaled(voice / voice.std() + NOISE * 10 ** (-decibels / 20))
    # The best of several lags is taken, and interpolation averages the noise a little.
    assert ours(audio)["hnr_db"] == pytest.approx(decibels + 0.5, abs=1)


@pytest.mark.parametrize("name", ["a", "e"])
def test_recovers_planted_formants(name):
    found = VoiceReport(formant_ceiling=5000).extract(vowel(name, 160))
    formants = [VoiceReport().named(found)[f"f{number}_mean_hz"] for number in (1, 2, 3)]
    # Linear prediction pulls a formant towards the nearest harmonic, here by up to 30 Hz.
    np.testing.assert_allclose(formants, VOWELS[name][:3], atol=30)


@pytest.mark.filterwarnings("ignore:The loudest and softest")
def test_the_formants_of_a_steady_vowel_are_praats():
    audio = vowel("e")[: RATE // 2]
    found, theirs = ours(audio), praat(audio)
    for name in "f1_mean_hz", "f2_mean_hz", "f3_mean_hz":
        assert found[name] == pytest.approx(theirs[name], rel=0.005)


def test_the_slope_of_two_tones_is_their_ratio_by_bandwidth():
    turns = 2 * np.pi * np.arange(RATE) / RATE
    audio = scaled(np.sin(300 * turns) + 0.1 * np.sin(2000 * turns))
    assert ours(audio)["spectral_slope_db"] == pytest.approx(-20 - 10 * np.log10(3), abs=0.05)


def test_counts_planted_syllables_pauses_and_breaks():
    found = ours(sentence(0.5, 4, 0.6, 3, 0.15, 2, 1.0, 5, 0.7))
    # As in Praat, the window of the intensity spreads a sound by about 20 ms at each end.
    span, silent = 14 / 5 + 1.75 + 0.04, 1.6 - 0.08
    assert (found["pauses_count"], found["voice_breaks_count"]) == (2, 3)
    planted = {
        "speech_duration_s": span,
        "pause_mean_s": silent / 2,
        "pauses_percent": 100 * silent / span,
        "voice_breaks_percent": 100 * 1.75 / (14 / 5 + 2.95),
        "speech_rate_syllables_per_s": 14 / span,
        "articulation_rate_syllables_per_s": 14 / (span - silent),
    }
    assert {name: found[name] for name in planted} == pytest.approx(planted, rel=0.04)


def test_syllable_peaks_are_scipys_with_a_prominence_of_2_db():
    level = np.r_[-100, np.cumsum(NOISE[:2000]), -1000]
    assert timing.peaks(level).tolist() == find_peaks(level, prominence=2)[0].tolist()


@pytest.mark.filterwarnings("ignore:The loudest and softest")
def test_a_synthetic_voice_has_praats_values():
    audio = scaled(spoken(rough_voice(0.01, 0.05, count=150)[0][:RATE]) + 0.01 * NOISE)
    found, theirs = ours(audio), praat(audio)
    assert found["cpps_db"] == pytest.approx(theirs["cpps_db"], abs=0.5)
    for name in *MEASURES[:16], "spectral_slope_db":
        assert found[name] == pytest.approx(theirs[name], rel=0.02), name


def test_real_voices_agree_with_praat(corpora):
    clips = sample(corpora / "laryngitis", 10) + sample(corpora / "emodb", 8)
    own, theirs = (voice_agreement.measure(side, clips)[0] for side in (ours, praat))
    del theirs["pause_mean_s"]  # Too few of these clips have a pause.
    for name, values in theirs.items():
        r, difference, alone = voice_agreement.agreement(own[name], values)
        assert r > 0.95 and abs(difference) < 0.25 * values.std() and not alone, name


def test_ignores_gain_polarity_and_offset():
    audio = scaled(spoken(rough_voice(0.01, 0.05, count=150)[0][:RATE]) + 0.01 * NOISE)
    for changed in np.float32(0.01) - audio / 10, audio * np.float32(1e-20):
        assert ours(changed) == pytest.approx(ours(audio), rel=0.005, nan_ok=True)


def test_what_cannot_be_measured_is_nan_by_name_and_finite_in_the_vector():
    vector = VoiceReport().extract(scaled(NOISE))
    found = VoiceReport().named(vector)
    assert np.isfinite(vector).all() and found["unvoiced_percent"] == 100
    for name in "f0_median_hz", "jitter_local_percent", "f1_mean_hz", "speech_rate_syllables_per_s":
        assert np.isnan(found[name])
    assert found["cpps_db"] < ours(vowel())["cpps_db"] - 10
    assert np.isnan(list(ours(np.full(RATE, 0.5, np.float32)).values())).all()


@pytest.mark.parametrize("floor", [40, 75, 500])
def test_holds_at_every_short_length(floor):
    node, audio = VoiceReport(floor=floor), vowel(period=30 if floor > 100 else 128)
    for length in [2, 3, *range(95, 2600, 53)]:
        assert np.isfinite(node.extract(audio[:length])).all()


def test_a_long_recording_needs_little_more_memory_than_two_copies():
    once = sentence(0.5, 4, 0.6, 5, 0.1)
    expected, audio = ours(once), np.tile(once, 40)
    tracemalloc.start()
    found = ours(audio)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * audio.nbytes
    assert found["pauses_count"] == 79
    assert found["f0_median_hz"] == pytest.approx(expected["f0_median_hz"], rel=0.001)
