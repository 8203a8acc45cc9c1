"""The kinds that turn audio into audio."""

import numpy as np
import parselmouth
import pytest
from scipy.signal import lfilter, welch

from paraling.errors import UserError
from paraling.nodes import graph
from paraling.nodes.audio.level import Level
from paraling.nodes.audio.perturb import Perturb

RATE = 16000


def noise(seconds, decibels, seed=0):
    samples = np.random.default_rng(seed).normal(size=round(seconds * RATE))
    return (samples * 10 ** (decibels / 20)).astype(np.float32)


def vowel(formants=(600, 1500, 2600, 3600)):
    """A second of pulses at 125 Hz through resonators, with a peak of 0.1."""
    samples = lfilter([1], [1, -0.95], np.arange(RATE) % 128 == 0)
    for pole in np.exp((2j * np.array(formants) - 90) * np.pi / RATE):
        samples = lfilter([1], np.poly([pole, pole.conjugate()]).real, samples)
    samples -= samples.mean()
    return (0.1 * samples / np.abs(samples).max()).astype(np.float32)


SOUND = np.concatenate([vowel(), noise(0.5, -90), vowel() / 4])
AWKWARD = [
    *(noise(samples / RATE, -20) for samples in (1, 2, 33, 160)),
    *(np.zeros(RATE), np.full(RATE, 0.5), np.sign(noise(1, 0)), noise(1, -400)),
    np.arange(RATE) == 5000,
]


def decibels(samples):
    return 20 * np.log10(samples.std())


@pytest.mark.parametrize("gain", [0.1, 10])
def test_gain_and_digital_silence_change_nothing(gain):
    altered = np.pad(gain * SOUND, (48000, 1234))
    assert Level().extract(altered) == pytest.approx(Level().extract(SOUND), abs=1e-5)


@pytest.mark.parametrize("background", [-90, -65, -50])
@pytest.mark.parametrize("offset", [0, 0.2])
def test_noise_at_the_ends_is_cut_and_a_pause_inside_is_kept(background, offset):
    padded = np.concatenate([noise(3, background), SOUND, noise(0.7, background, seed=1)])
    levelled = Level().extract(padded + np.float32(offset))
    assert len(levelled) == pytest.approx(len(SOUND), abs=RATE // 50)
    loudest = np.convolve(levelled**2, np.ones(512) / 512).max()
    assert 10 * np.log10(loudest) == pytest.approx(-20, abs=0.2)


def test_a_steady_sound_is_no_background():
    assert len(Level().extract(noise(2, -70))) == pytest.approx(2 * RATE, abs=RATE // 100)


def test_calibrated_recordings_keep_their_level():
    for gain in 0.1, 1:
        kept = Level(normalise=False).extract(np.pad(gain * SOUND, RATE))
        assert decibels(kept) == pytest.approx(decibels(gain * SOUND), abs=0.1)


def test_silence_stays_silent():
    assert not Level().extract(np.zeros(RATE, np.float32)).any()


@pytest.mark.parametrize(
    "node",
    [
        Level(),
        Perturb(mp3=True),
        Perturb(speed=2, vocal_tract=0.8, snr_db=10, low_hz=300, high_hz=3400, gain_db=6),
    ],
)
def test_awkward_audio_gives_finite_audio_and_always_the_same(node):
    for samples in AWKWARD:
        clip = samples.astype(np.float32)
        clip.flags.writeable = False
        output = node.extract(clip)
        assert output.dtype == np.float32 and len(output) and np.isfinite(output).all()
        assert np.array_equal(node.extract(clip), output)


def measured(samples):
    """Length, pitch and second formant, by Praat."""
    sound = parselmouth.Sound(samples.astype(float), RATE)
    pitch = np.median(sound.to_pitch().selected_array["frequency"])
    formants = sound.to_formant_burg(max_number_of_formants=4, maximum_formant=4400)
    return np.array([len(samples), pitch, formants.get_value_at_time(2, 0.4)])


@pytest.mark.parametrize("factor", [0.88, 1.12])
def test_speed_moves_pitch_and_formants_and_the_vocal_tract_formants_alone(factor):
    before = measured(vowel())
    faster = measured(Perturb(speed=factor).extract(vowel()))
    shorter = measured(Perturb(vocal_tract=factor).extract(vowel()))
    assert faster / before == pytest.approx([1 / factor, factor, factor], rel=0.03)
    assert shorter / before == pytest.approx([1, 1, factor], rel=0.03)


def test_noise_and_gain_have_their_levels():
    assert np.array_equal(Perturb().extract(SOUND), SOUND)
    added = Perturb(snr_db=15).extract(SOUND) - SOUND
    assert decibels(SOUND) - decibels(added) == pytest.approx(15, abs=0.2)
    assert Perturb(gain_db=-20).extract(SOUND) == pytest.approx(SOUND / 10)


def test_band_limits_keep_their_band_alone():
    white = noise(2, -20)
    hertz, before = welch(white, RATE, nperseg=1024, detrend=False)
    _, after = welch(
        Perturb(low_hz=300, high_hz=3400).extract(white), RATE, nperseg=1024, detrend=False
    )
    change = 10 * np.log10(after / before)
    assert np.abs(change[(hertz > 450) & (hertz < 2800)]).max() < 1
    assert change[(hertz < 150) | (hertz > 5000)].max() < -30
    with pytest.raises(UserError, match="below high_hz"):
        graph.entry("band", {"kind": "perturb", "low_hz": 4000, "high_hz": 300})


@pytest.mark.parametrize("gain", [1e-3, 30])
def test_mp3_damages_a_clip_a_little_at_any_level(gain):
    damage = Perturb(mp3=True).extract(gain * SOUND) / gain - SOUND
    assert 15 < decibels(SOUND) - decibels(damage) < 50
