import numpy as np
import pytest
import scipy.fft
from pydantic import ValidationError

from paraling.dsp.constant_q import ConstantQ
from paraling.dsp.deltas import with_deltas
from paraling.nodes.features.cqcc import Cqcc


def bin_frequencies(octaves, bins_per_octave):
    return 8000 / 2**octaves * 2 ** (np.arange(octaves * bins_per_octave) / bins_per_octave)


def literal_powers(clip, frames, octaves=9, bins_per_octave=96):
    """Each bin of each frame as one sum over the samples, in float64: (frames, bins)."""
    ratio = 4 ** (1 / bins_per_octave)
    q = (ratio + 1) / (ratio - 1)
    clip, columns = clip.astype(complex), []
    for hertz in bin_frequencies(octaves, bins_per_octave):
        length = q * 16_000 / hertz
        half = int(length / 2)
        lags = np.arange(-half, half + 1)
        window = np.cos(np.pi * lags / length) ** 2
        kernel = window * np.exp(-2j * np.pi * hertz * lags / 16_000) * length**0.5 / window.sum()
        column = []
        for frame in frames:
            start = 160 * frame - half
            under = clip[max(start, 0) : start + len(kernel)]
            column.append(under @ kernel[max(-start, 0) :][: len(under)])
        columns.append(column)
    return np.abs(columns).T ** 2


def literal_cepstra(clip, frames, node):
    hertz = bin_frequencies(node.octaves, node.bins_per_octave)
    linear = np.arange(hertz[0], hertz[-1], hertz[0] / node.first_octave_samples)
    powers = literal_powers(clip, frames, node.octaves, node.bins_per_octave)
    logs = np.log(powers + 10 ** (node.floor_db / 10))
    resampled = [np.interp(np.log(linear), np.log(hertz), row) for row in logs]
    return scipy.fft.dct(resampled, norm="ortho")[:, : node.cepstra]


SMALL = Cqcc(cepstra=12, octaves=5, bins_per_octave=24, first_octave_samples=8, floor_db=-60)


@pytest.mark.parametrize("node", [Cqcc(), SMALL])
def test_cqcc_agrees_with_the_literal_definition(node, voice):
    frames = range(0, 131, 5)
    ours = node.extract(voice)
    assert ours.shape == (131, 3 * node.cepstra)
    static = ours[:, : node.cepstra]
    np.testing.assert_allclose(static[frames], literal_cepstra(voice, frames, node), atol=0.05)
    np.testing.assert_array_equal(ours, with_deltas(static, width=3))


def test_cqcc_agrees_with_the_literal_definition_on_speech(recordings):
    clip = recordings("emodb")[0]
    frames = range(0, len(clip) // 160, 3)
    expected = literal_cepstra(clip, frames, Cqcc())
    error = np.abs(Cqcc().extract(clip)[frames, :30] - expected)
    print(
        f"cqcc: mean {error.mean():.1e}, largest {error.max():.1e}, sd {expected.std(0).mean():.2g}"
    )
    assert error.max() < 0.05


@pytest.mark.parametrize(
    ("samples", "frames"), [(1, [0]), (1_400_000, [0, 255, 256, 4095, 4096, 8191, 8192, 8750])]
)
def test_the_transform_is_right_at_the_ends_and_across_blocks(samples, frames):
    clip = np.random.default_rng(0).standard_normal(samples, np.float32)
    ours = np.hstack(list(ConstantQ(15.625, 9, 24).power_blocks(clip)))
    assert ours.shape == (216, frames[-1] + 1)
    expected = literal_powers(clip, frames, 9, 24) ** 0.5
    np.testing.assert_allclose(ours.T[frames] ** 0.5, expected, atol=1e-3 * expected.max())


def test_more_cepstra_than_points_are_refused():
    with pytest.raises(ValidationError, match="at most 6 cepstra"):
        Cqcc(octaves=2, first_octave_samples=2)
