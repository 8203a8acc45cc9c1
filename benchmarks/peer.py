"""A Python peer as a program of its own: from wav.scp to an ark, as ``make_feats.py`` does.

Example:
  python -m benchmarks.peer chroma data/wav.scp chroma.ark
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import kaldiio
import numpy as np
import soundfile

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE


def extractor(name: str) -> Callable[[Array], Array]:
    """The peer of the feature called ``name``, with its own defaults where we share them."""
    if name == "compare":
        import opensmile

        smile = opensmile.Smile(opensmile.FeatureSet.ComParE_2016)
        return lambda audio: smile(audio, RATE).ravel()
    import librosa

    if name == "cqcc":
        # One bin fewer than ours: librosa refuses a filter that touches the Nyquist frequency.
        cqt = partial(librosa.cqt, sr=RATE, hop_length=HOP, fmin=15.625, n_bins=863)
        return lambda audio: np.abs(cqt(audio, bins_per_octave=96)).T
    function = {"chroma": "chroma_stft", "contrast": "spectral_contrast", "tonnetz": "tonnetz"}[
        name
    ]
    return lambda audio: getattr(librosa.feature, function)(y=audio, sr=RATE, hop_length=HOP).T


def main(name: str, wav_scp: str, out: str) -> None:
    extract = extractor(name)
    with kaldiio.WriteHelper(f"ark:{out}") as write:
        for line in Path(wav_scp).read_text().splitlines():
            key, path = line.split(maxsplit=1)
            write(key, extract(soundfile.read(path, dtype="float32")[0]).astype(np.float32))


if __name__ == "__main__":
    main(*sys.argv[1:])
