"""Features beside Kaldi, librosa, openSMILE and Praat, on real speech.

Each side is a program that starts, reads 16-bit WAV files and writes an ark. Ours is
``steps/make_feats.py``. Jitter and shimmer have no step of their own, so they race in one process.
"""

import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from benchmarks import pitch_agreement
from benchmarks.race import Race
from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.io import audio

ROOT = Path(__file__).parents[1]

PARTS = {
    "mfcc39": ("Kaldi", 240),
    "pitch": ("Kaldi", 60),
    "chroma": ("librosa", 60),
    "contrast": ("librosa", 120),
    "tonnetz": ("librosa", 15),
    "cqcc": ("librosa", 6),
    "compare": ("openSMILE", 20),
}
"""Each feature's peer, and minutes of audio that keep the peer busy for a while."""


def races(work: Path, kaldi: Path, recordings: Path) -> Iterator[Race]:
    """Each feature on one minute, and on much more audio in clips of 3 s and of 2 minutes."""
    speech = read_speech(recordings)
    for name, (peer, minutes) in PARTS.items():
        for total, seconds in (1, 3), (minutes, 3), (minutes, 120):
            folder = data(work, speech, total, seconds)
            theirs = partial(
                _shell, _peer_command(name, kaldi, folder / "wav.scp", work / "peer.ark")
            )
            size = f"{total} min in clips of {seconds} s"
            yield Race(name, size, partial(ours, name, folder, work / "out"), {peer: theirs})
    for seconds in 3, 120:
        clips = list(_clips(speech, 10, seconds))
        own, praat = (
            partial(_each, f, clips) for f in (pitch_agreement.ours, pitch_agreement.praat)
        )
        yield Race("jitter, shimmer", f"10 min in clips of {seconds} s", own, {"Praat": praat})


def read_speech(recordings: Path) -> Array:
    """All the audio in a folder, end to end."""
    return np.concatenate([audio.read(audio.Source(str(p))) for p in audio.find(recordings)])


def data(work: Path, speech: Array, minutes: int, seconds: int) -> Path:
    """A data directory with that much of ``speech``, in clips of about that length."""
    folder = work / f"data{minutes}_{seconds}"
    if not folder.exists():
        folder.mkdir()
        with (folder / "wav.scp").open("w") as scp:
            for number, clip in enumerate(_clips(speech, minutes, seconds)):
                soundfile.write(folder / f"{number}.wav", clip, RATE, subtype="PCM_16")
                print(f"clip{number:06} {folder / f'{number}.wav'}", file=scp)
    return folder


def ours(name: str, folder: Path, out: Path) -> None:
    """Extract a feature for a data directory, as a user does."""
    step = [sys.executable, ROOT / "steps/make_feats.py", "--config", f"conf/feats/{name}.yaml"]
    _shell(shlex.join(map(str, [*step, folder, out])))
    shutil.rmtree(out)  # Or the next round would find its work done.


def _clips(speech: Array, minutes: int, seconds: int) -> Iterator[Array]:
    """Excerpts from random places, each of its own length."""
    rng = np.random.default_rng(0)
    for _ in range(max(1, 60 * minutes // seconds)):
        length = int(seconds * RATE * rng.uniform(0.8, 1.2))
        start = rng.integers(len(speech) - length)
        yield speech[start : start + length]


def _peer_command(name: str, kaldi: Path, wavs: Path, out: Path) -> str:
    source, target = f"scp:{wavs}", f"ark:{out}"
    commands: list[list[object]] = [[sys.executable, "-m", "benchmarks.peer", name, wavs, out]]
    if name == "pitch":
        commands = [[kaldi / "compute-kaldi-pitch-feats", source, target]]
    if name == "mfcc39":
        cepstra = [kaldi / "compute-mfcc-feats", "--dither=0", source, "ark:-"]
        commands = [cepstra, [kaldi / "add-deltas", "ark:-", target]]
    return " | ".join(shlex.join(map(str, command)) for command in commands)


def _shell(command: str) -> None:
    subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], check=True, capture_output=True, cwd=ROOT
    )


def _each(function: Callable[[Array], object], clips: Sequence[Array]) -> None:
    for clip in clips:
        function(clip)
