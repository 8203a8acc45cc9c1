#!/usr/bin/env python3
"""Race the library's own FFT against scipy.fft on each kind of spectrum that the features take.

Both sides turn 3 s clips into the power spectrum and the energy of every frame, and must agree.
scipy gets its best case: all frames of a block in one call, in single precision where we use it,
a buffer that is reused, its own memory layout, and the fastest of several block sizes.

Example: python -m benchmarks.spectrum_race
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.race import Race, take_one_core
from benchmarks.speed import row
from paraling import cli
from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.spectrum import PowerSpectrum

FRAMES, CLIPS = 300, 1000


@dataclass(frozen=True)
class Use:
    """A spectrum that some features take. Kaldi's frames lose their mean and are pre-emphasised."""

    features: str
    length: int
    size: int
    preemphasis: float = 0.0
    precision: type = np.float32


USES = (
    Use("mfcc, llfpc, vowels", 400, 512, preemphasis=0.97),
    Use("compare, 20 ms", 320, 512),
    Use("compare, 60 ms", 960, 1024),
    Use("chroma, tonnetz", 2048, 2048),
    Use("contrast", 2048, 2048, precision=np.float64),
)


def with_scipy(use: Use, window: Array, buffer: Array, audio: Array) -> list[tuple[Array, Array]]:
    """Blocks of powers (bins, frames) and energies, as ``PowerSpectrum.blocks`` gives them."""
    frames = emphasised = sliding_window_view(audio, use.length)[::HOP][:FRAMES]
    if use.preemphasis:
        # The window starts at zero, so the clip can be filtered once instead of frame by frame.
        filtered = audio.copy()
        filtered[1:] -= np.float32(use.preemphasis) * audio[:-1]
        means = frames.mean(axis=1, keepdims=True)
        emphasised = sliding_window_view(filtered, use.length)[::HOP][:FRAMES]
        frames, emphasised = frames - means, emphasised - np.float32(1 - use.preemphasis) * means
    energies, blocks = np.einsum("tn,tn->t", frames, frames), []
    for first in range(0, FRAMES, len(buffer)):
        block = slice(first, first + len(buffer))
        padded = buffer[: len(frames[block])]
        np.multiply(emphasised[block], window, out=padded[:, : use.length])
        parts = scipy.fft.rfft(padded).view(use.precision)
        np.square(parts, out=parts)
        blocks.append(((parts[:, ::2] + parts[:, 1::2]).T, energies[block]))
    return blocks


def race(use: Use) -> Race:
    """The race for one use, after checking that both sides compute the same."""
    audio = np.random.default_rng(0).standard_normal(4 * RATE, np.float32)
    window: Array = np.hanning(use.length).astype(use.precision)
    own = PowerSpectrum(window, use.size, bool(use.preemphasis), use.preemphasis, use.precision)

    def ours() -> list[tuple[Array, Array]]:
        return list(own.blocks(audio, FRAMES))

    peers = {
        f"scipy.fft, {rows} frames a call": partial(
            with_scipy, use, window, np.zeros((rows, use.size), use.precision), audio
        )
        for rows in (32, 100, FRAMES)
    }
    expected = np.hstack([np.vstack(block) for block in ours()])
    for peer in peers.values():
        found = np.hstack([np.vstack(block) for block in peer()])
        np.testing.assert_allclose(found, expected, atol=1e-5 * expected.max())
    return Race(
        f"spectra for {use.features}",
        f"{CLIPS} clips of {FRAMES} frames",
        partial(_repeat, ours),
        {name: partial(_repeat, peer) for name, peer in peers.items()},
    )


def _repeat(side: Callable[[], object]) -> None:
    for _ in range(CLIPS):
        side()


def main() -> None:
    cli.parser(__doc__).parse_args()
    take_one_core()
    for use in USES:
        print(row(race(use), rounds=3), flush=True)


if __name__ == "__main__":
    cli.run(main)
