"""One array interface over numpy on the CPU and torch on a GPU, for the generative models.

On a CPU the two multiply matrices equally fast, and numpy saves each job the import of torch. The
models call only these methods, and functions that both libraries spell alike.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from paraling.arrays import Array
from paraling.learn.device import uses_gpu

Tensor = Any
"""An array that lives on a backend."""


class Batch(NamedTuple):
    """Clips padded with zeros to one length.

    Attributes:
        frames: Float32 (clips, frames, values).
        present: Float32 (clips, frames, 1), which is 1 for a real frame and 0 for padding.
        lengths: Each clip's real frames, in main memory.
    """

    frames: Tensor
    present: Tensor
    lengths: Array


class Backend:
    """numpy, which gains nothing from batches and so takes each clip alone.

    Class attributes:
        xp: The library.
        cells: The values in a block of work, which stays in the cache.
        most_clips: The clips in a batch.
    """

    xp: Any = np
    cells = 1 << 19
    most_clips = 1

    def put(self, array: Array) -> Tensor:
        """``array`` on this backend, not to be written to."""
        return array

    def get(self, tensor: Tensor) -> Array:
        """``tensor`` in main memory."""
        return tensor

    def smallest(self, values: Tensor, count: int) -> Tensor:
        """The indices of the ``count`` smallest along the last axis, in any order."""
        return values.argpartition(count - 1)[..., :count]

    def batch(self, clips: Sequence[Array]) -> Batch:
        """Float32 ``clips`` on this backend."""
        lengths = np.array([len(clip) for clip in clips])
        present = np.arange(lengths.max()) < lengths[:, None]
        frames = clips[0][None]
        if len(clips) > 1:
            frames = np.zeros((*present.shape, clips[0].shape[1]), np.float32)
            frames[present] = np.concatenate(clips)
        return Batch(self.put(frames), self.put(present[..., None].astype(np.float32)), lengths)

    def batches(self, clips: Iterable[Array], width: int) -> Iterator[Batch]:
        """``clips`` in order, as many at a time as fill a block at ``width`` values for a frame."""
        waiting: list[Array] = []
        longest = 0
        for clip in clips:
            longest = max(longest, len(clip))
            too_large = (len(waiting) + 1) * longest * width > self.cells
            if waiting and (too_large or len(waiting) == self.most_clips):
                yield self.batch(waiting)
                waiting, longest = [], len(clip)
            waiting.append(clip)
        if waiting:
            yield self.batch(waiting)

    def blocks(self, batch: Batch, width: int) -> list[slice]:
        """Even stretches of a batch's frames, for work that makes ``width`` values of each."""
        clips, frames, _ = batch.frames.shape
        count = -(-frames // max(self.cells // (clips * width), 256))
        return [slice(frames * i // count, frames * (i + 1) // count) for i in range(count)]


class TorchBackend(Backend):
    """torch on one device, with batches and blocks that are large enough to keep a GPU busy."""

    cells = 1 << 26
    most_clips = 256

    def __init__(self, device: str) -> None:
        import torch

        self.xp = torch
        self._device = device

    def put(self, array: Array) -> Tensor:
        return self.xp.tensor(array, device=self._device)

    def get(self, tensor: Tensor) -> Array:
        return tensor.cpu().numpy()

    def smallest(self, values: Tensor, count: int) -> Tensor:
        return values.topk(count, largest=False, sorted=False).indices


def current(work: float = np.inf) -> Backend:
    """The backend for a task of about so many multiply-adds."""
    return TorchBackend("cuda") if uses_gpu(work) else Backend()


def for_clips(clips: Sequence[Array], per_value: float) -> Backend:
    """The backend for so many multiply-adds on each value of each frame. It reads one clip."""
    return current(len(clips) * clips[0].size * per_value if len(clips) else 0)
