import logging

import numpy as np
import pytest
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter

from benchmarks.pitch_agreement import praat
from paraling.dsp.glottal import flow_derivative
from paraling.dsp.grid import HOP, RATE, WINDOW
from paraling.dsp.perturbation import jitter_and_shimmer
from paraling.experiment import catalog
from paraling.nodes.features.lvq import Lvq
from paraling.nodes.features.pitch import Pitch
from voice.signals import VOWELS, glottal_flow, harmonic, rough_voice, scaled, spoken, steady_pitch


def five_point_quotient(values):
    return (
        np.abs(values[2:-2] - np.convolve(values, np.ones(5) / 5, "valid")).mean() / values.mean()
    )


def quality(audio, f0, **settings):
    """The five values, with all but the outer frames as one vowel."""
    pitch = steady_pitch(audio, f0)
    vowels = np.zeros((len(pitch), 1), np.float32)
    vowels[5:-5] = 1
    return Lvq(**settings).extract(audio, pitch, vowels)


@pytest.mark.parametrize(("jitter", "shimmer"), [(0, 0), (0.003, 0.1), (0.02, 0.03)])
def test_recovers_planted_jitter_and_shimmer(jitter, shimmer):
    audio, periods, amplitudes = rough_voice(jitter, shimmer)
    f0 = Pitch().extract(audio)[:, 0]
    found = jitter_and_shimmer(audio, f0, np.array([[0, len(f0)]]))[0]
    planted = five_point_quotient(periods), five_point_quotient(amplitudes)
    np.testing.assert_allclose(found, planted, rtol=0.05, atol=1e-5)


@pytest.mark.parametrize(("jitter", "shimmer"), [(0.01, 0.05), (0.03, 0.25)])
def test_jitter_and_shimmer_are_praats_averaged_over_vowels(jitter, shimmer):
    audio = rough_voice(jitter, shimmer)[0]
    pitch = Pitch().extract(audio)
    vowels, theirs = np.zeros((len(pitch), 1), np.float32), []
    # The last vowel holds too few periods for either measure.
    for first, last in (5, 30), (35, 60), (65, 68):
        vowels[first:last] = 1
        theirs.append(praat(audio, *((np.array([first, last]) - 0.5) * HOP + WINDOW / 2) / RATE)[1])
    assert np.isnan(theirs[-1]).all()
    found = Lvq().extract(audio, pitch, vowels)[:2]
    np.testing.assert_allclose(found, np.nanmean(theirs, axis=0), rtol=0.01)


def test_inverse_filtering_is_alkus_sequence_of_predictions():
    noise = np.random.default_rng(0).normal(0, 1e-3, 532)
    speech, window = spoken(glottal_flow(140, 0.6))[2000:2532] + noise, np.hanning(512)

    def cancel(model, order):
        r = np.correlate(model * window, model * window, "full")[511:]
        return lfilter([1, *-solve_toeplitz(r[:order], r[1 : order + 1])], 1, speech)[20:]

    def integrate(signal):
        return lfilter([1], [1, -0.99], signal)

    first_flow = integrate(cancel(cancel(speech[20:], 1), 20))
    literal = cancel(integrate(cancel(first_flow, 4)), 20)
    fast = flow_derivative(speech[None], window, 20, 4)[0]
    np.testing.assert_allclose(fast, literal, atol=1e-3 * np.abs(literal).max())


def planted_quotient(flow, period):
    return np.ptp(flow) / (-np.diff(flow).min() * period)


# The error grows with F0, as more of the closure's sharpness lies above the band of the analysis.
@pytest.mark.parametrize(("hertz", "tolerance"), [(100, 0.05), (200, 0.18), (250, 0.3)])
@pytest.mark.parametrize("vowel", VOWELS)
def test_recovers_the_quotient_of_planted_pulses(vowel, hertz, tolerance):
    flows = [glottal_flow(RATE // hertz, open_share) for open_share in (0.4, 0.6, 0.8)]
    found = [quality(spoken(f, vowel), hertz, quotient_method="closed_phase")[2] for f in flows]
    planted = [planted_quotient(flow, RATE // hertz) for flow in flows]
    assert found == pytest.approx(planted, rel=tolerance)
    assert found == sorted(found)


def test_the_conf_chooses_the_closed_phase_and_older_models_keep_their_values():
    assert catalog.feature("lvq")[0]["lvq"].node.quotient_method == "closed_phase"
    released = [0.0051472, 0.031244, 0.066985, -20.96, -27.458]  # from version 0.1.0
    audio = scaled(spoken(rough_voice(0.01, 0.05)[0]))
    np.testing.assert_allclose(quality(audio, 123), released, rtol=1e-3)


@pytest.mark.parametrize("vowel", ["a", "e"])
@pytest.mark.parametrize("period", [160, 110])
def test_recovers_the_tilt_of_planted_pulses(period, vowel):
    for open_share in 0.4, 0.6, 0.8:
        flow = glottal_flow(period, open_share)
        harmonics = np.arange(1, period // 4 + 1)
        levels = 20 * np.log10(np.abs(np.fft.rfft(np.diff(flow[: period + 1])))[harmonics])
        tilt = quality(spoken(flow, vowel), RATE / period)[3]
        assert tilt == pytest.approx(np.polyfit(np.log2(harmonics), levels, 1)[0], abs=1.5)


@pytest.mark.parametrize("split", [1000, 2000])
def test_balance_is_the_ratio_of_two_bands(split):
    k = np.arange(1, 18)
    powers = 1 / k**2
    expected = 10 * np.log10(powers[k * 435 > split].sum() / powers[k * 435 < split].sum())
    assert quality(harmonic(435), 435, balance_split=split)[4] == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("method", ["iaif", "closed_phase"])
def test_ignores_gain_polarity_and_offset(method):
    noise = np.random.default_rng(0).normal(0, 1e-3, 8000)
    audio = scaled(spoken(glottal_flow(123, 0.6)) + noise)
    changed = np.float32(0.01) - audio / 10
    found, expected = (quality(clip, 130, quotient_method=method) for clip in (changed, audio))
    np.testing.assert_allclose(found, expected, rtol=0.01)


def test_missing_measures_are_zero_and_reported(caplog):
    audio = spoken(glottal_flow(160, 0.6))
    pitch = steady_pitch(audio, 100)
    vowels = np.zeros((len(pitch), 1), np.float32)
    with caplog.at_level(logging.INFO):
        assert not Lvq().extract(audio, pitch, vowels).any()
        vowels[20:23] = 1
        assert (Lvq().extract(audio, pitch, vowels) != 0).tolist() == [False] * 2 + [True] * 3
    assert [message.split()[:2] for message in caplog.messages] == [
        ["no", "vowel,"],
        ["vowels", "too"],
    ]
