"""Windows of neighbouring frames, cut on the device for each batch and never stored."""

from collections.abc import Generator, Iterable, Iterator, Sequence

import numpy as np
import torch

from paraling.arrays import Array
from paraling.learn.device import fast_dtype
from paraling.learn.frames import Scaler
from paraling.learn.networks import Batch

BUFFER_FRAMES = 2_000_000


class Spliced:
    """The frames of several clips on a device, from which any frame's window can be cut.

    Attributes:
        clips: For each frame, the number of its clip.
    """

    def __init__(
        self, clips: Iterable[Array], context: int, on: torch.device, dtype: torch.dtype
    ) -> None:
        # The first and last frames are repeated, so that each frame has a full window.
        edges = (context // 2, context // 2), (0, 0)
        padded = [np.pad(clip, edges, mode="edge") for clip in clips]
        frames = np.concatenate(padded)
        values = frames.shape[1]
        flat = torch.from_numpy(frames).to(on, dtype).reshape(-1)
        self._windows, self._context = flat.unfold(0, context * values, values), context
        self.clips = np.repeat(np.arange(len(padded)), [len(clip) - context + 1 for clip in padded])

    def windows(self, frames: Array, size: int) -> Iterator[torch.Tensor]:
        """The windows of these ``frames``, in blocks (size, context × values)."""
        starts = torch.from_numpy(frames + (self._context - 1) * self.clips[frames])
        for block in starts.to(self._windows.device).split(size):
            yield self._windows.index_select(0, block)


def runs(clips: Iterable[Array], frames: int) -> Iterator[list[Array]]:
    """``clips`` in order, in lists that end once they hold so many ``frames``."""
    run, held = [], 0
    for clip in clips:
        run.append(clip)
        if (held := held + len(clip)) >= frames:
            yield run
            run, held = [], 0
    if run:
        yield run


def shuffled_batches(
    clips: Sequence[Array],
    labels: Array,
    lengths: Array,
    scaler: Scaler,
    context: int,
    size: int,
    on: torch.device,
    rng: np.random.Generator,
) -> Generator[Batch, None, None]:
    """Batches of spliced frames, each labelled as its clip, epoch after epoch without end.

    Clips are read in random order into a buffer of bounded size, within which frames are shuffled.
    Its last batch is filled up from its first.
    """
    while True:
        order = rng.permutation(len(clips))
        for chosen in np.array_split(order, min(len(order), -(-lengths.sum() // BUFFER_FRAMES))):
            spliced = Spliced((scaler(clips[i]) for i in chosen), context, on, fast_dtype(on))
            count = len(spliced.clips)
            drawn = np.resize(rng.permutation(count), size * -(-count // size))
            targets = torch.from_numpy(labels[chosen][spliced.clips[drawn]]).to(on)
            yield from zip(spliced.windows(drawn, size), targets.split(size), strict=True)
