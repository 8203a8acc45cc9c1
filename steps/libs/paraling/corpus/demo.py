"""The demo corpus: synthetic voices in the layout of a ComParE package.

A clip's traits are the sum of its class's, its speaker's and its own, so the classes overlap.
"""

import logging
import math
import wave
from pathlib import Path

import numpy as np

from paraling.arrays import Array
from paraling.corpus import progress
from paraling.corpus.package import CHALLENGES, SYNTHETIC
from paraling.errors import UserError
from paraling.io import files

FOLDER = "demo_corpus"
MARKER = "SYNTHETIC"
CLIPS = 360
SECONDS = 1.5
MAX_CLIPS, MAX_SECONDS = 1_000_000, 3600

CLASSES: dict[str, dict[str, tuple[float, dict[str, float]]]] = {
    "addressee": {
        "CDS": (
            0.6,
            {"pitch": 1.3, "melody": 1.4, "slowness": 1.0, "formants": 0.7, "breath": 0.9},
        ),
        "ADS": (0.4, {}),
    },
    "cold": {
        "C": (0.1, {"pitch": -0.8, "breath": 1.5, "roughness": 1.5, "dullness": 1, "damping": 1.5}),
        "NC": (0.9, {}),
    },
    "snoring": {
        "V": (0.58, {"pitch": -1.0, "dullness": 1.0}),
        "O": (0.26, {"breath": 1.8, "roughness": 1.2, "damping": 1.2}),
        "T": (0.05, {"formants": -2.0, "breath": 1.2, "pitch": 1.2}),
        "E": (0.11, {"formants": 2.0, "pitch": 1.8, "dullness": -1.0}),
    },
}
"""Each class's share of the clips, near the challenge's, and its shift of the voice's traits."""

_SPEAKER_SPREAD, _CLIP_SPREAD = 0.7, 0.7

log = logging.getLogger(__name__)


def provide(task: str, folder: Path) -> None:
    """Make the default demo corpus, unless ``folder`` already has one for this task."""
    if not ((folder / MARKER).is_file() and _table(folder, task).is_file()):
        log.info("No --corpus was given: making a synthetic demo corpus in %s", folder)
        make(task, folder)


def make(
    task: str, folder: Path, seed: int = 0, clips: int = CLIPS, seconds: float = SECONDS
) -> None:
    """Write ``clips`` clips of about ``seconds`` each, a third of them in each split."""
    from paraling.corpus import voice

    classes = CLASSES[task]
    if not (6 * len(classes) <= clips <= MAX_CLIPS and 0.1 <= seconds <= MAX_SECONDS and seed >= 0):
        raise UserError(
            f"Give {6 * len(classes)} to {MAX_CLIPS} clips, 0.1 to {MAX_SECONDS} seconds, and a "
            "seed that is not negative."
        )
    if folder.exists() and not (folder / MARKER).is_file() and any(folder.iterdir()):
        raise UserError(f"{folder} is not a demo corpus, and would be lost. Give a new folder.")
    rng = np.random.default_rng([seed, list(CLASSES).index(task)])
    shifts = {label: np.array(voice.Traits(**shift)) for label, (_, shift) in classes.items()}
    header = f"file_name\t{CHALLENGES[task].title} {SYNTHETIC}\n"
    open_labels, test_labels, utt2spk = [header], [header], []
    with (
        files.atomic(folder.resolve()) as root,
        progress.bar("Synthesising", clips) as bar,
    ):
        (root / "wav").mkdir(parents=True)
        for k, split in enumerate(("train", "devel", "test")):
            labels = _labels({c: share for c, (share, _) in classes.items()}, (clips + 2 - k) // 3)
            shape = (round(1.4 * math.sqrt(len(labels))), len(voice.Traits._fields))
            voices = rng.normal(0, _SPEAKER_SPREAD, shape)
            # Dealing the labels in order spreads each class over the speakers.
            for number, i in enumerate(rng.permutation(len(labels)), start=1):
                name, label, speaker = f"{split}_{number:04d}.wav", labels[i], i % len(voices)
                traits = shifts[label] + voices[speaker] + rng.normal(0, _CLIP_SPREAD, shape[1])
                length = seconds * rng.uniform(0.75, 1.25)
                samples = voice.synthesise(voice.Traits(*traits), length, task == "snoring", rng)
                _write_wav(root / "wav" / name, samples, voice.RATE)
                (test_labels if split == "test" else open_labels).append(f"{name}\t{label}\n")
                utt2spk.append(f"{name} {split}{speaker + 1:03d}\n")
                bar.update()
        files.write_text(_table(root, task), "".join(open_labels))
        files.write_text(_table(root, task, "_test"), "".join(test_labels))
        files.write_text(root / "utt2spk", "".join(utt2spk))
        files.write_text(
            root / MARKER,
            f"Synthesised by paraling for the {task} recipe, from seed {seed}. No person was "
            "recorded, and results on it say nothing about real voices.\n",
        )


def _table(folder: Path, task: str, suffix: str = "") -> Path:
    return folder / "lab" / f"ComParE2017_{CHALLENGES[task].title}{suffix}.tsv"


def _labels(shares: dict[str, float], total: int) -> list[str]:
    """``total`` labels in these shares, with at least two of each."""
    counts = dict.fromkeys(shares, 2)
    for _ in range(total - 2 * len(shares)):
        counts[min(shares, key=lambda label: counts[label] / shares[label])] += 1
    return [label for label, count in counts.items() for _ in range(count)]


def _write_wav(path: Path, samples: Array, rate: int) -> None:
    with wave.open(str(path), "wb") as out:
        out.setparams((1, 2, rate, len(samples), "NONE", ""))
        out.writeframes(samples.data)
