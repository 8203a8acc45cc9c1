"""Altered copies of a clip, to train on."""

import io
import zlib
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.nodes.base import Feature

_FRAME = 512
_LPC_ORDER = 18
_MOST_BOOST = 30
_FILTER_ORDER = 8


class Perturb(Feature):
    """The clip as another speaker or another recorder might have given it.

    The changes apply in the order of the settings, and the defaults change nothing. A clip always
    gets the same copy. A classifier trains on the copies if it lists this node under ``augment``.
    """

    yields = "audio"

    speed: float = Field(
        1, ge=0.5, le=2, description="The tempo, pitch and formants are multiplied by this."
    )
    vocal_tract: float = Field(
        1, ge=0.7, le=1.4, description="The formants alone are multiplied by this."
    )
    snr_db: float | None = Field(
        None,
        ge=-20,
        le=100,
        description="White noise is added this many dB below the clip's power.",
    )
    low_hz: float = Field(0, ge=0, le=RATE / 2, description="Lower frequencies are removed.")
    high_hz: float = Field(
        RATE / 2, ge=100, le=RATE / 2, description="Higher frequencies are removed."
    )
    mp3: bool = Field(False, description="The clip is coded as MP3, at about 45 kbit/s.")
    gain_db: float = Field(0, ge=-60, le=40, description="The clip is amplified by this many dB.")

    @model_validator(mode="after")
    def _some_band(self) -> Self:
        if self.low_hz >= self.high_hz:
            raise ValueError("low_hz must lie below high_hz")
        return self

    def extract(self, audio: Array) -> Array:
        copy = audio
        if self.speed != 1:
            copy = _at_speed(copy, self.speed)
        if self.vocal_tract != 1:
            copy = _with_formants_scaled(copy, self.vocal_tract)
        if self.snr_db is not None:
            noise = np.random.default_rng(zlib.crc32(audio.tobytes())).standard_normal(len(copy))
            copy = copy + noise * copy.std() * 10 ** (-self.snr_db / 20)
        if self.low_hz > 0:
            copy = _filtered(copy, self.low_hz, "highpass")
        if self.high_hz < RATE / 2:
            copy = _filtered(copy, self.high_hz, "lowpass")
        if self.mp3:
            copy = _through_mp3(copy)
        return (copy * 10 ** (self.gain_db / 20)).astype(np.float32)


def _at_speed(audio: Array, speed: float) -> Array:
    """Speed perturbation (Ko et al., 2015), as in Kaldi's perturb_data_dir_speed.sh."""
    import soxr

    copy = soxr.resample(audio, RATE * speed, RATE)
    return copy if len(copy) else audio


def _with_formants_scaled(audio: Array, factor: float) -> Array:
    """Vocal tract length perturbation: each frame's LPC envelope is stretched in frequency."""
    from scipy.signal import ShortTimeFFT

    transform = ShortTimeFFT.from_window("hann", RATE, _FRAME, _FRAME * 3 // 4)
    spectra = transform.stft(np.pad(audio, (0, _FRAME)))
    lags = np.arange(_LPC_ORDER + 1)
    correlations = np.fft.irfft(np.abs(spectra).T.astype(float) ** 2)[:, lags]
    correlations[:, 0] += 1e-6 * correlations[:, 0] + 1e-30  # Keeps the equations well posed.
    toeplitz = correlations[:, np.abs(lags[1:, None] - lags[1:])]
    predictors = np.linalg.solve(toeplitz, correlations[:, 1:, None])[..., 0]

    def inverse_envelope(angles: Array) -> Array:
        return np.abs(1 - np.exp(-1j * np.outer(angles, lags[1:])) @ predictors.T)

    angles = np.linspace(0, np.pi, len(spectra))
    change = inverse_envelope(angles) / inverse_envelope(np.minimum(angles / factor, np.pi))
    spectra *= np.minimum(change, _MOST_BOOST)
    return transform.istft(spectra)[: len(audio)]


def _filtered(audio: Array, cutoff: float, kind: str) -> Array:
    from scipy.signal import butter, sosfilt

    return sosfilt(butter(_FILTER_ORDER, cutoff, kind, fs=RATE, output="sos"), audio)


def _through_mp3(audio: Array) -> Array:
    """The clip is coded at half of full scale, so that its level does not shape the damage."""
    import soundfile

    gain = 0.5 / max(float(np.abs(audio).max()), 1e-10)
    file = io.BytesIO()
    soundfile.write(file, audio * gain, RATE, format="MP3")
    file.seek(0)
    return soundfile.read(file, dtype="float32")[0] / np.float32(gain)
