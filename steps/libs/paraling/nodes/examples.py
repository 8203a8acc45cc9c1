"""Labelled clips, as a trainable node sees them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, overload

import numpy as np

from paraling.arrays import Array, State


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
            inputs=tuple(Rows(source.__getitem__, indices) for source in self.inputs),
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
