import numpy as np
import pytest

from paraling.io import audio


@pytest.fixture(scope="session")
def recordings(corpora):
    """Up to 4 s from each of four clips of a corpus, spread over its files."""

    def read(corpus):
        paths = sorted((corpora / corpus / "audio").iterdir())
        return [audio.read(audio.Source(str(p)))[:64_000] for p in paths[:: len(paths) // 4][:4]]

    return read


@pytest.fixture(scope="session")
def voice():
    """1.3 s of gliding harmonics that swell and fade over noise, with an offset."""
    time = np.arange(20_837) / 16_000
    phase = 2 * np.pi * (140 * time + 25 * time**2)
    harmonics = sum(np.sin(k * phase) / k for k in range(1, 30))
    noise = np.random.default_rng(0).normal(0.01, 0.003, len(time))
    clip = (0.2 * np.sin(5 * time) ** 2 * harmonics + noise).astype(np.float32)
    clip.flags.writeable = False
    return clip
