"""Clips that are voiced, or nearly, in ways that the general contract does not reach."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraling.dsp.grid import num_frames
from paraling.nodes.features.lpros import Lpros
from paraling.nodes.features.lvq import Lvq
from paraling.nodes.features.mfcc import Mfcc
from paraling.nodes.features.pitch import Pitch
from paraling.nodes.features.rps import Rps
from paraling.nodes.features.vocalization import Vocalization
from paraling.nodes.features.vowels import Vowels
from voice.signals import harmonic

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SHAPES = {
    "voice": lambda f0, n: harmonic(f0, n),
    "tone": lambda f0, n: np.sin(2 * np.pi * f0 / 16000 * np.arange(n)),
    "square": lambda f0, n: np.sign(np.sin(2 * np.pi * f0 / 16000 * np.arange(n))),
    "clicks": lambda f0, n: np.arange(n) % round(16000 / f0) == 0,
    "silence": lambda f0, n: np.zeros(n),
    "offset": lambda f0, n: np.ones(n),
}
pieces = st.tuples(
    st.sampled_from(list(SHAPES)),
    st.floats(20, 2000),
    st.integers(1, 2000),
    st.sampled_from([1e-30, 1e-4, 1]),
)


@given(st.lists(pieces, min_size=1, max_size=4), st.booleans())
def test_every_feature_is_finite(parts, widest):
    audio = np.hstack([gain * SHAPES[shape](f0, n) for shape, f0, n, gain in parts])
    audio = audio.astype(np.float32)
    frames = num_frames(len(audio))
    pitch = (Pitch(floor=20, ceiling=1600) if widest else Pitch()).extract(audio)
    vowels = (Vowels(threshold=1e-9, min_frames=1) if widest else Vowels()).extract(audio, pitch)
    rps = Rps().extract(audio, pitch)
    outputs = [
        (pitch, (frames, 2)),
        (vowels, (frames, 1)),
        (rps, (max(1, np.count_nonzero(pitch[:, 0])), 63)),
        (Lvq().extract(audio, pitch, vowels), (5,)),
        (Lpros().extract(audio, pitch, vowels), (54,)),
        (Vocalization().extract(audio, Mfcc().extract(audio), pitch), (frames, 141)),
    ]
    for output, shape in outputs:
        assert (output.shape, output.dtype) == (shape, np.float32)
        assert np.isfinite(output).all()
