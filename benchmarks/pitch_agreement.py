#!/usr/bin/env python3
"""Compare pitch, jitter and shimmer with Praat's on the recordings in some folders.

Figures are in percent. Voicing is the share of frames with the same decision. Of the frames that
both call voiced, "gross" differ by over 20% and "fine" by under 1%. Jitter and shimmer are the
median relative difference between whole clips.

Example: benchmarks/pitch_agreement.py corpora/emodb corpora/manybabies --clips 100
"""

from pathlib import Path

import numpy as np
import parselmouth
from parselmouth.praat import call

from paraling import cli
from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE, WINDOW, num_frames
from paraling.dsp.perturbation import jitter_and_shimmer
from paraling.io.audio import Source, find, read
from paraling.nodes.features.pitch import Pitch


def ours(audio: Array) -> tuple[Array, Array]:
    f0 = Pitch().extract(audio)[:, 0]
    return f0, jitter_and_shimmer(audio, f0, np.array([[0, len(f0)]]))[0]


def praat(audio: Array, start: float = 0, end: float = 0) -> tuple[Array, Array]:
    """Praat's F0 on our frames, with our range and its own defaults, and its ppq5 and apq5.

    Those two are from ``start`` to ``end`` in seconds, or of the whole clip if these are equal.
    """
    settings = Pitch()
    # Praat centres its frames in the sound, so this length puts them on ours.
    margin = round(1.5 * RATE / settings.floor - WINDOW / 2 + HOP / 4)
    whole = audio[: (num_frames(len(audio)) - 1) * HOP + WINDOW].astype(float)
    sound = parselmouth.Sound(np.pad(whole - whole.mean(), margin), RATE, -margin / RATE)
    pitch = sound.to_pitch_ac(HOP / RATE, settings.floor, pitch_ceiling=settings.ceiling)
    pulses = call([sound, pitch], "To PointProcess (cc)")
    jitter = call(pulses, "Get jitter (ppq5)", start, end, 0.0001, 0.02, 1.3)
    shimmer = call([sound, pulses], "Get shimmer (apq5)", start, end, 0.0001, 0.02, 1.3, 1.6)
    return pitch.selected_array["frequency"], np.array([jitter, shimmer])


def agreement(clips: list[Array]) -> dict[str, float]:
    """The shares that the usage text describes."""
    contours, quotients = zip(*map(ours, clips), strict=True)
    their_contours, their_quotients = zip(*map(praat, clips), strict=True)
    f0, theirs = np.hstack(contours), np.hstack(their_contours)
    both = (f0 > 0) & (theirs > 0)
    error = np.abs(f0[both] / theirs[both] - 1)
    jitter, shimmer = np.nanmedian(np.abs(np.divide(quotients, their_quotients) - 1), axis=0)
    return {
        "voicing": np.mean((f0 > 0) == (theirs > 0)),
        "gross": np.mean(error > 0.2),
        "fine": np.mean(error < 0.01),
        "jitter": jitter,
        "shimmer": shimmer,
    }


def sample(folder: Path, count: int) -> list[Array]:
    """Up to ``count`` clips, evenly spread over a folder."""
    paths = find(folder)
    picks = np.linspace(0, len(paths) - 1, min(count, len(paths))).astype(int)
    return [read(Source(str(paths[pick]))) for pick in picks]


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--clips", type=int, default=100, help="how many from each folder")
    args = parser.parse_args()
    for folder in args.folders:
        shares = agreement(sample(folder, args.clips))
        print(
            folder.name, *(f"{name} {100 * share:.2f}" for name, share in shares.items()), sep="\t"
        )


if __name__ == "__main__":
    cli.run(main)
