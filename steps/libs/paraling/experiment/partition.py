"""Partitions: the utterances to fit on, to tune on and to apply to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paraling import splits, targets
from paraling.arrays import Array
from paraling.corpus.records import SPLITS, Corpus, Utterance
from paraling.errors import UserError
from paraling.targets import Target


@dataclass(frozen=True)
class Partition:
    """Three lists of clips with no speaker in common.

    The ``final`` one of a cross-validation has no test. It makes the model to predict with, and
    every node that can learns from its dev as well.
    """

    name: str
    train: list[Utterance]
    dev: list[Utterance]
    test: list[Utterance]
    final: bool = False


def target_of(corpus: Corpus) -> Target:
    """Classes stand as they first appear in train, so that renaming one changes no score."""
    train_first = sorted(corpus.utterances, key=lambda u: u.split != "train")
    return targets.named(corpus.target, [u.label for u in train_first if u.label])


def partitions(corpus: Corpus, folds: int | None) -> list[Partition]:
    """The corpus's own split, or else one partition for each fold and the final one."""
    if folds is None:
        train, dev, test = ([u for u in corpus.utterances if u.split == s] for s in SPLITS)
        return [Partition("split", train, dev, test)]
    target = target_of(corpus)
    parts = _folds(corpus, target, folds)
    tested = [
        _partition(f"fold{k + 1}", target, parts[k + 1 :] + parts[:k], parts[k])
        for k in range(folds)
    ]
    return [*tested, _partition("all", target, parts, [])]


def _folds(corpus: Corpus, target: Target, count: int) -> list[list[Utterance]]:
    clips = [u for u in corpus.utterances if u.label is not None]
    given = sorted({u.fold or "" for u in clips}, key=lambda name: (len(name), name))
    if len(given) == count and all(given):
        first: dict[str, str | None] = {}
        if shared := {u.speaker for u in clips if first.setdefault(u.group, u.fold) != u.fold}:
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
    groups = splits.encode([u.group for u in clips])
    if groups.max() + 1 < count:
        raise UserError(f"--folds {count} needs {count} speakers; there are {groups.max() + 1}")
    strata = target.strata(_labels(target, clips))
    fold = splits.divide(strata, groups, [1.0] * count, np.random.default_rng(0))
    return [[clips[i] for i in np.flatnonzero(fold == k)] for k in range(count)]


def _partition(
    name: str, target: Target, following: Sequence[list[Utterance]], test: list[Utterance]
) -> Partition:
    """Dev takes the following folds until it has every class and a fifth of their clips."""

    def is_complete(clips: list[Utterance]) -> bool:
        return target.can_train(_labels(target, clips))

    rest = [u for fold in following for u in fold]
    if not is_complete(rest):
        lacking = {str(u.label) for u in test}.difference(u.label for u in rest)
        raise UserError(
            f"{name} holds every clip labelled '{min(lacking, default='')}', so none is left to "
            "train on. Cross-validation needs each class from at least 2 speakers."
        )
    train = rest
    dev: list[Utterance] = []
    for fold in following:
        moved = {u.id for u in fold}
        if is_complete(smaller := [u for u in train if u.id not in moved]):
            train, dev = smaller, dev + fold
        if is_complete(dev) and 5 * len(dev) >= len(rest):
            break
    if not dev:
        voices = Counter(label for label, _ in {(u.label, u.group) for u in rest + test})
        label, count = voices.most_common()[-1]
        raise UserError(
            f"{name} leaves no fold for dev without taking a class from train. That needs each "
            f"class from at least 3 speakers in 3 folds, and '{label}' has {count} speakers."
        )
    return Partition(name, _by_id(train), _by_id(dev), test, final=not test)


def _labels(target: Target, clips: list[Utterance]) -> Array:
    return target.encode([str(u.label) for u in clips])


def _by_id(clips: list[Utterance]) -> list[Utterance]:
    return sorted(clips, key=lambda u: u.id)
