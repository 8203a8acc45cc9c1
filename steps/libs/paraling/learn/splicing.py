"""Windows of neighbouring frames, cut on the device for each batch and never stored."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from paraling.arrays import Array
from paraling.learn.device import device, fast_dtype
from paraling.learn.frames import Scaler
from paraling.learn.networks import Batch, on_device

BUFFER_FRAMES = 2_000_000


def padded(frames: Array, context: int) -> Array:
    """``frames`` with the first and last repeated, so that each has a full window."""
    return np.pad(frames, ((context // 2, context // 2), (0, 0)), mode="edge")


def windows(frames: torch.Tensor, context: int) -> torch.Tensor:
    """A view (starts, context × values) of every run of ``context`` frames."""
    return frames.reshape(-1).unfold(0, context * frames.shape[1], frames.shape[1])


def shuffled_batches(
    clips: Sequence[Array],
    labels: Array,
    lengths: Array,
    scaler: Scaler,
    context: int,
    size: int,
    rng: np.random.Generator,
) -> Iterator[Batch]:
    """Batches of spliced frames, each labelled as its clip, epoch after epoch without end.

    Clips are read in random order into a buffer of bounded size, within which frames are shuffled.
    """
    while True:
        order = rng.permutation(len(clips))
        for chosen in np.array_split(order, min(len(order), -(-lengths.sum() // BUFFER_FRAMES))):
            frames = np.concatenate([padded(scaler(clips[i]), context) for i in chosen])
            spliced = windows(on_device(frames).to(fast_dtype(device())), context)
            clip_of = np.repeat(np.arange(len(chosen)), lengths[chosen])
            drawn = rng.permutation(len(clip_of))
            starts = on_device(drawn + (context - 1) * clip_of[drawn])
            targets = on_device(labels[chosen][clip_of[drawn]])
            for batch, target in zip(starts.split(size), targets.split(size), strict=True):
                yield spliced.index_select(0, batch), target
