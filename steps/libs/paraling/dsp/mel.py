"""The mel filter bank and the cosine transform that turn spectra into cepstra."""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import RATE


def to_mel(hertz: Array | float) -> Array:
    """Frequencies on the mel scale of HTK and Kaldi."""
    return 1127 * np.log1p(np.asarray(hertz) / 700)


def mel_bank(filters: int, bins: int, low: float = 20.0, high: float = RATE / 2) -> Array:
    """Weights (filters, bins) of triangles of height 1, evenly spaced in mel, as in Kaldi.

    The bins run evenly from 0 Hz to the Nyquist frequency, both included. The triangles cover
    ``low`` to ``high`` Hz.
    """
    edges, spacing = np.linspace(to_mel(low), to_mel(high), filters + 2, retstep=True)
    mels = to_mel(np.linspace(0, RATE / 2, bins))
    return np.maximum(0, 1 - np.abs(mels - edges[1:-1, None]) / spacing)


def dct_matrix(coefficients: int, points: int) -> Array:
    """The first rows, (coefficients, points), of the orthonormal DCT-II."""
    angles = np.outer(np.arange(coefficients), np.arange(points) + 0.5) * (np.pi / points)
    matrix = np.sqrt(2 / points) * np.cos(angles)
    matrix[0] /= np.sqrt(2)
    return matrix
