"""Labelled clips, as a trainable node sees them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, overload

import numpy as np

from paraling.arrays import Array, State
from paraling.splits import encode
from paraling.targets import Target


class Rows(Sequence[Array]):
    """An array for each key, fetched only when read, so that frames stay on disk."""

    def __init__(self, fetch: Callable[[Any], Array], keys: Sequence[Any] | Array) -> None:
        self._fetch = fetch
        self._keys = keys

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Array]:
        return map(self._fetch, self._keys)

    @overload
    def __getitem__(self, index: int) -> Array: ...
    @overload
    def __getitem__(self, index: slice) -> "Rows": ...
    def __getitem__(self, index: int | slice) -> "Array | Rows":
        if isinstance(index, slice):
            return Rows(self._fetch, self._keys[index])
        return self._fetch(self._keys[index])


@dataclass(frozen=True)
class Examples:
    """Clips with their inputs, labels and speakers.

    Attributes:
        inputs: For each input of the node that is not a model, an array per clip. These may be
            read from disk at each access.
        labels: As ``target`` encodes them. All zero for an unsupervised node.
        speakers: Speaker numbers. Where a corpus names none, each of its splits counts as one
            speaker, since that boundary is the only one to trust, and ``speakers_known`` is false.
        tuning: True for dev clips, which choose settings, and which a model sees only in a refit.
        models: The states of the node's inputs that are models.
        copies: For each augmentation, the ``inputs`` that it gives.
        rows: A number for each clip, which it keeps in every subset.
        shared: What a node keeps between the trainings of one fit. No label may shape it.
    """

    inputs: tuple[Sequence[Array], ...]
    labels: Array
    speakers: Array
    tuning: Array
    target: Target
    speakers_known: bool = True
    models: tuple[State, ...] = ()
    copies: tuple[tuple[Sequence[Array], ...], ...] = ()
    rows: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    shared: dict[Any, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.rows) != len(self):
            object.__setattr__(self, "rows", np.arange(len(self)))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def num_classes(self) -> int:
        """The number of classes, which is the width of a classifier's scores."""
        return self.target.width

    def subset(self, indices: Array) -> Self:
        """The clips at ``indices``."""

        def picked(inputs: Sequence[Sequence[Array]]) -> tuple[Rows, ...]:
            return tuple(Rows(source.__getitem__, indices) for source in inputs)

        return replace(
            self,
            inputs=picked(self.inputs),
            labels=self.labels[indices],
            speakers=self.speakers[indices],
            tuning=self.tuning[indices],
            copies=tuple(map(picked, self.copies)),
            rows=self.rows[indices],
        )

    def augmented(self) -> Self:
        """Each clip followed by its copies, which have its label and its speaker."""
        versions = [self.inputs, *self.copies]
        if (count := len(versions)) == 1:
            return self

        def interleaved(sources: Sequence[Sequence[Array]]) -> Rows:
            return Rows(lambda i: sources[i % count][i // count], range(count * len(self)))

        return replace(
            self,
            inputs=tuple(map(interleaved, zip(*versions, strict=True))),
            labels=self.labels.repeat(count),
            speakers=self.speakers.repeat(count),
            tuning=self.tuning.repeat(count),
            copies=(),
            rows=(count * self.rows[:, None] + np.arange(count)).ravel(),
        )

    def sides(self) -> tuple[Array, Array]:
        """The indices of the clips to fit on, and of those to tune on."""
        return np.flatnonzero(~self.tuning), np.flatnonzero(self.tuning)

    def folds(self, count: int) -> list[Array]:
        """Masks of up to ``count`` folds of speakers, which no label and no seed shapes."""
        fold = speaker_folds(self.speakers, self.tuning, count)
        return [fold == k for k in np.unique(fold)]


def speaker_folds(speakers: Array, tuning: Array, count: int) -> Array:
    """The fold of each clip. Speakers go, largest first, to the fold with the fewest clips.

    Dev is dealt first, so its folds are the same whichever training clips a node is given.
    """
    fold, sizes = np.zeros(len(speakers), np.int64), np.zeros(count, np.int64)
    for side in tuning, ~tuning:
        who = encode(speakers[side].tolist())
        clips = np.bincount(who)
        order = np.random.default_rng(0).permutation(len(clips))
        home = np.empty(len(clips), np.int64)
        for speaker in order[np.argsort(-clips[order], kind="stable")]:
            home[speaker] = sizes.argmin()
            sizes[home[speaker]] += clips[speaker]
        fold[side] = home[who]
    return fold


def joined(*inputs: Sequence[Array]) -> Array:
    """Vectors of several inputs side by side, as a new float32 matrix (clips, values)."""
    width = sum(len(source[0]) for source in inputs)
    matrix = np.empty((len(inputs[0]), width), dtype=np.float32)
    for row, vectors in zip(matrix, zip(*inputs, strict=True), strict=True):
        np.concatenate(vectors, out=row)
    return matrix
