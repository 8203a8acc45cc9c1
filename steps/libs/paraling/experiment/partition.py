"""Partitions: the utterances to fit on, to tune on and to apply to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paraling import splits
from paraling.corpus.division import inseparable
from paraling.corpus.facts import SILENCE
from paraling.corpus.records import SPLITS, Corpus, Utterance
from paraling.errors import UserError

Clips = list[Utterance]


@dataclass(frozen=True)
class Partition:
    """Three lists of clips with no speaker in common.

    The ``final`` one of a cross-validation has no test. It makes the model to predict with, and
    every node that can learns from its dev as well.
    """

    name: str
    train: Clips
    dev: Clips
    test: Clips
    final: bool = False


def classes(corpus: Corpus) -> list[str]:
    """The classes as they first appear in train, so that renaming one changes no score."""
    return list(dict.fromkeys(u.label for u in corpus.utterances if u.split == "train" and u.label))


def partitions(corpus: Corpus, folds: int | None) -> list[Partition]:
    """The corpus's own split, or else one partition for each fold and the final one."""
    if folds is None:
        train, dev, test = ([u for u in corpus.utterances if u.split == s] for s in SPLITS)
        return [Partition("split", train, dev, test)]
    parts = _folds(corpus, folds)
    tested = [
        _partition(f"fold{k + 1}", parts[k + 1 :] + parts[:k], parts[k]) for k in range(folds)
    ]
    return [*tested, _partition("all", parts, [])]


def _folds(corpus: Corpus, count: int) -> list[Clips]:
    clips = [u for u in corpus.utterances if u.label is not None]
    # Silent clips are alike without being copies, and so tie no speakers together.
    sounds = [u.digest if u.level > SILENCE else u.id for u in clips]
    speakers = inseparable([u.speaker for u in clips], sounds)
    given = sorted({u.fold or "" for u in clips}, key=lambda name: (len(name), name))
    if len(given) == count and all(given):
        first: dict[int, str | None] = {}
        pairs = zip(clips, speakers.tolist(), strict=True)
        if shared := {u.speaker for u, who in pairs if first.setdefault(who, u.fold) != u.fold}:
            raise UserError(
                "these speakers, or copies of their audio, are in more than one fold: "
                f"{', '.join(sorted(shared))}. Correct the 'fold' column, or remove it."
            )
        return [[u for u in clips if u.fold == name] for name in given]
    if not corpus.speakers_known:
        raise UserError(
            "--folds needs speakers, since splitting by clip inflates results. Give a 'speaker' "
            "column, --speaker-pattern or --utt2spk, or --no-speakers if each clip has its own."
        )
    if speakers.max() + 1 < count:
        raise UserError(f"--folds {count} needs {count} speakers; there are {speakers.max() + 1}")
    labels = splits.encode([u.label for u in clips])
    fold = splits.divide(labels, speakers, [1.0] * count, np.random.default_rng(0))
    return [[clips[i] for i in np.flatnonzero(fold == k)] for k in range(count)]


def _partition(name: str, following: Sequence[Clips], test: Clips) -> Partition:
    """Dev takes the following folds until it has every class and a fifth of their clips."""
    rest = [u for fold in following for u in fold]
    everything = _labels(rest + test)
    if lacking := everything - _labels(rest):
        raise UserError(
            f"{name} holds every clip of the class '{min(map(str, lacking))}', so none is left to "
            "train on. Cross-validation needs each class from at least 2 speakers."
        )
    train = rest
    dev: Clips = []
    for fold in following:
        moved = {u.id for u in fold}
        smaller = [u for u in train if u.id not in moved]
        if _labels(smaller) == everything:
            train, dev = smaller, dev + fold
        if _labels(dev) == everything and 5 * len(dev) >= len(rest):
            break
    if not dev:
        raise UserError(
            f"{name} leaves no fold for dev without taking a class from train. "
            "That needs each class from at least 3 speakers."
        )
    return Partition(name, _by_id(train), _by_id(dev), test, final=not test)


def _labels(clips: Clips) -> set[str | None]:
    return {u.label for u in clips}


def _by_id(clips: Clips) -> Clips:
    return sorted(clips, key=lambda u: u.id)
