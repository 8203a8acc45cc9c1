"""Labelled clips, as a trainable node sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self, overload

import numpy as np

from paraling.arrays import Array, State


class Rows(Sequence[Array]):
    """Chosen items of a sequence, fetched only when read, so that frames stay on disk."""

    def __init__(self, source: Sequence[Array], indices: Sequence[int] | Array) -> None:
        self._source = source
        self._indices = indices

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Array: ...
    @overload
    def __getitem__(self, index: slice) -> "Rows": ...
    def __getitem__(self, index: int | slice) -> "Array | Rows":
        if isinstance(index, slice):
            return Rows(self._source, self._indices[index])
        return self._source[int(self._indices[index])]


@dataclass(frozen=True)
class Examples:
    """Clips with their inputs, labels and speakers.

    Attributes:
        inputs: For each input of the node that is not a model, an array per clip. These may be
            read from disk at each access.
        labels: Class numbers, below ``num_classes``. All zero for an unsupervised node.
        speakers: Speaker numbers. Where a corpus names none, each of its splits counts as one
            speaker, since that boundary is the only one to trust, and ``speakers_known`` is false.
        tuning: True for clips that may choose settings, but that a model sees only in a refit.
        models: The states of the node's inputs that are models.
    """

    inputs: tuple[Sequence[Array], ...]
    labels: Array
    speakers: Array
    tuning: Array
    num_classes: int
    speakers_known: bool = True
    models: tuple[State, ...] = field(default=())

    def __len__(self) -> int:
        return len(self.labels)

    def subset(self, indices: Array) -> Self:
        """The clips at ``indices``."""
        return replace(
            self,
            inputs=tuple(Rows(source, indices) for source in self.inputs),
            labels=self.labels[indices],
            speakers=self.speakers[indices],
            tuning=self.tuning[indices],
        )

    def sides(self) -> tuple[Array, Array]:
        """The indices of the clips to fit on, and of those to tune on."""
        return np.flatnonzero(~self.tuning), np.flatnonzero(self.tuning)


def joined(*inputs: Sequence[Array]) -> Array:
    """Vectors of several inputs side by side, as a new float32 matrix (clips, values)."""
    width = sum(len(source[0]) for source in inputs)
    matrix = np.empty((len(inputs[0]), width), dtype=np.float32)
    for row, vectors in zip(matrix, zip(*inputs, strict=True), strict=True):
        np.concatenate(vectors, out=row)
    return matrix
