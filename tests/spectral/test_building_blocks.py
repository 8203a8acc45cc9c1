import numpy as np
import pytest
import scipy.fft
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from paraling.dsp.deltas import with_deltas
from paraling.dsp.grid import excerpt
from paraling.dsp.mel import dct_matrix, mel_bank
from paraling.dsp.moments import six_statistics
from paraling.dsp.spectrum import PowerSpectrum


@given(st.integers(1, 30), st.integers(-50, 50), st.integers(0, 50))
def test_an_excerpt_has_zeros_outside_the_clip(size, start, length):
    expected = [n + 1 if 0 <= n < size else 0 for n in range(start, start + length)]
    assert excerpt(np.arange(1, size + 1), start, length).tolist() == expected


@pytest.mark.parametrize(
    ("length", "size", "hop", "start"),
    [(400, 512, 160, 0), (960, 1024, 160, 0), (2048, 2048, 512, -1024), (7, 8, 9, 3)],
)
def test_power_spectra_are_the_dft_of_every_frame(length, size, hop, start):
    rng = np.random.default_rng(0)
    window, clip = rng.random(length), rng.standard_normal(111_000, np.float32)
    frames = np.array([excerpt(clip, start + t * hop, length) for t in range(700)], np.float64)
    expected = np.abs(np.fft.rfft(frames * window, size)).T ** 2
    blocks = PowerSpectrum(window, size).blocks(clip, 700, hop, start)
    power, energy = map(np.hstack, zip(*blocks, strict=True))
    np.testing.assert_allclose(power, expected, atol=1e-6 * expected.max())
    np.testing.assert_allclose(energy, (frames**2).sum(axis=1), rtol=1e-5)


def test_dct_matrix_is_scipys():
    np.testing.assert_allclose(
        dct_matrix(20, 48), scipy.fft.dct(np.eye(48), axis=0, norm="ortho")[:20], atol=1e-12
    )


def test_mel_filters_share_out_every_bin_between_their_peaks():
    bank = mel_bank(48, 1025, low=0)
    first, last = bank[[0, -1]].argmax(axis=1)
    np.testing.assert_allclose(bank.sum(axis=0)[first + 1 : last], 1)


def test_deltas_of_a_parabola_are_its_derivatives():
    time = np.arange(30.0)
    frames = with_deltas(time[:, None] ** 2, width=3)
    expected = np.stack([time**2, 2 * time, np.full(30, 2)], axis=1)
    np.testing.assert_allclose(frames[6:-6], expected[6:-6])


@given(st.integers(1, 12), st.integers(0, 3), st.integers(1, 4))
def test_deltas_repeat_the_end_frames(count, order, width):
    frames = np.random.default_rng(count).normal(size=(count, 3))
    reach, lags = order * width, np.arange(-width, width + 1)
    curves = [np.pad(frames, ((reach, reach), (0, 0)), mode="edge")]
    for _ in range(order):
        curves.append(sum(n * np.roll(curves[-1], -n, axis=0) for n in lags) / (lags @ lags))
    expected = np.hstack(curves)[reach : reach + count]
    np.testing.assert_allclose(with_deltas(frames, order, width), expected, atol=1e-12)


def test_deltas_of_a_constant_and_of_nothing():
    assert not with_deltas(np.full((9, 2), -15.9, np.float32))[:, 2:].any()
    assert with_deltas(np.zeros((0, 2))).shape == (0, 6)


def test_six_statistics_are_scipys():
    frames = np.random.default_rng(0).gamma(2, size=(200, 3)) + 100
    known = scipy.stats.describe(frames, ddof=0)
    low, high = known.minmax
    expected = [known.mean, known.variance, low, high - low, known.skewness, known.kurtosis]
    np.testing.assert_allclose(six_statistics(frames), np.transpose(expected).ravel())


@pytest.mark.parametrize("count", [1, 7])
def test_a_constant_has_no_shape(count):
    statistics = six_statistics(np.full((count, 1), 0.1))
    np.testing.assert_allclose(statistics, [0.1, 0, 0.1, 0, 0, 0], atol=1e-12)


def test_no_frames_give_zeros():
    assert six_statistics(np.zeros((0, 2))).tolist() == [0] * 12
