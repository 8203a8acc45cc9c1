"""Event errors of detect.py, and of plain fixed windows, on a recording spliced from test clips.

The clips follow one another in random order, 1 to 10 s apart, over pink noise. An event is right if
it overlaps a clip of its label that no other has claimed. Errors are counted as for words: a clip
that has only an event of another label is one substitution, one with none a deletion, and every
event left over an insertion.

With --hours, the recording is repeated to that length, and only time and memory are measured.

Example:
  benchmarks/detection.py exp/best/best_classic/model $PARALING_CORPORA/bodysounds
"""

import csv
import io
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from benchmarks.alterations import coloured
from benchmarks.robustness import corpus_parser, held_out
from paraling import cli
from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.model import DECLINED, Model
from paraling.predict import open_model

DETECT = Path(__file__).parents[1] / "steps/detect.py"


class Span(NamedTuple):
    start: float
    end: float
    label: str


def splice(clips: Sequence[Array], labels: Sequence[str], noise: float) -> tuple[Array, list[Span]]:
    """A recording with noise at a level in dBFS, and where each clip lies in it."""
    rng = np.random.default_rng(0)
    parts, truth, length = [], [], 0
    for number in rng.permutation(len(clips)):
        parts += [np.zeros(rng.integers(RATE, 10 * RATE), np.float32), clips[number]]
        length += len(parts[-2]) + len(parts[-1])
        truth.append(Span((length - len(parts[-1])) / RATE, length / RATE, labels[number]))
    background = coloured(2**20, 1, rng).astype(np.float32) * 10 ** (noise / 20)
    return np.concatenate(parts) + np.resize(background, length), truth


def errors(found: Sequence[Span], truth: Sequence[Span]) -> tuple[int, int, int]:
    """Substitutions, deletions and insertions."""
    spare, missed = list(found), list(truth)
    for must_agree in True, False:
        open_before = len(missed)
        for clip in list(missed):
            touching = [e for e in spare if e.start < clip.end and e.end > clip.start]
            if fitting := [e for e in touching if e.label == clip.label or not must_agree]:
                spare.remove(fitting[0])
                missed.remove(clip)
    return open_before - len(missed), len(missed), len(spare)


def fixed_windows(model: Model, samples: Array, size: int) -> dict[str, list[Span]]:
    """Events from labelling every window and merging neighbours: as it is, and with declining."""
    starts = range(0, len(samples) - size + 1, size)
    answers = model.predict([(samples[start : start + size], RATE) for start in starts])
    forced = [model.decide(np.array(list(answer.scores.values()))) for answer in answers]
    systems: dict[str, list[Span]] = {}
    for name, decided in ("fixed windows", forced), ("fixed windows, declining", answers):
        systems[name] = []
        for label, run in groupby(zip(starts, decided, strict=True), lambda pair: pair[1].label):
            places = [start for start, _ in run]
            if label != DECLINED:
                systems[name].append(Span(places[0] / RATE, (places[-1] + size) / RATE, label))
    return systems


def detected(model: str, samples: Array, length: int) -> list[Span]:
    """What detect.py finds in the samples, repeated to a length. It prints what that took."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.wav")
        with soundfile.SoundFile(path, "w", RATE, 1) as file:
            for start in range(0, length, len(samples)):
                file.write(samples[: length - start].clip(-1, 1))
        began = time.monotonic()
        words = [sys.executable, str(DETECT), model, str(path), "--out", folder]
        table = subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{length / RATE / 3600:.2f} hours took {time.monotonic() - began:.0f} s, "
        f"{used.ru_utime + used.ru_stime:.0f} s of CPU and {used.ru_maxrss / 1024:.0f} MiB"
    )
    rows = csv.DictReader(io.StringIO(table), delimiter="\t")
    return [Span(float(row["start"]), float(row["end"]), row["label"]) for row in rows]


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--noise", type=float, default=-65, help="the background's level in dBFS")
    parser.add_argument("--hours", type=float)
    args = parser.parse_args()
    clips, labels = held_out(args.corpus, args.split, args.clips)
    samples, truth = splice(clips, labels, args.noise)
    if args.hours:
        detected(args.model, samples, round(args.hours * 3600 * RATE))
        return
    systems = {"detect.py": detected(args.model, samples, len(samples))}
    model = open_model(args.model)
    systems |= fixed_windows(model, samples, int(np.median([len(clip) for clip in clips])))
    answers = model.predict([(clip, RATE) for clip in clips], always_decide=True)
    wrong = sum(answer.label != label for answer, label in zip(answers, labels, strict=True))
    print(f"{len(truth)} clips, of which the model mistakes {wrong} when given them one by one")
    print(" " * 24, "  errors   subst. deletions insertions")
    for name, found in systems.items():
        counts = errors(found, truth)
        print(name.ljust(24), *(f"{count:8}" for count in (sum(counts), *counts)))


if __name__ == "__main__":
    cli.run(main)
