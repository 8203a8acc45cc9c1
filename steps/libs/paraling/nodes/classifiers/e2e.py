"""The end-to-end system of the challenge's baseline."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn.sampling import probabilistic_batches
from paraling.nodes.classifier import Candidate, Classifier
from paraling.nodes.examples import Examples

_PREFIX = "net."


class EndToEnd(Classifier):
    """Two convolutions on 40 ms chunks of the waveform, then two LSTM layers.

    It learns from random crops of class-balanced clips, and scores a clip as the mean over crops
    that cover it. A short clip is repeated to fill a crop.
    """

    step = "train_networks"
    takes = ("audio",)
    memory_gb = 3
    gpu = True

    filters: int = Field(40, ge=1, le=1024, description="Filters in each convolution")
    cells: int = Field(128, ge=1, le=4096, description="Cells in each LSTM layer")
    chunks: int = Field(50, ge=1, le=1500, description="Chunks of 40 ms in a crop")
    epochs: int = Field(30, ge=1, le=1000, description="Crops, as a multiple of the clips")
    batch: int = Field(16, ge=1, le=1024, description="Crops in a step")
    rate: float = Field(2e-3, gt=0, le=1, description="Adam's peak learning rate")

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        import torch

        from paraling.learn.device import device
        from paraling.learn.networks import on_device, optimise
        from paraling.learn.waveform_network import CHUNK, WaveformNetwork

        def crop(clip: int) -> Array:
            samples = _levelled(data.inputs[0][clip])
            return _crop(samples, int(rng.integers(len(samples))), self.chunks * CHUNK)

        torch.manual_seed(int(rng.integers(2**62)))
        net = WaveformNetwork(self.filters, self.cells, data.num_classes).to(device())
        batches = (
            (on_device(np.stack([crop(clip) for clip in clips])), on_device(data.labels[clips]))
            for clips in probabilistic_batches(data.labels, 1.0, self.batch, rng)
        )
        steps = self.epochs * -(-len(data) // self.batch)
        curve = optimise(list(net.parameters()), net, batches, steps, self.rate)
        yield {_PREFIX + k: v.cpu().numpy() for k, v in net.state_dict().items()} | {"curve": curve}

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        from paraling.learn.device import device
        from paraling.learn.networks import on_device
        from paraling.learn.waveform_network import CHUNK, WaveformNetwork

        net = WaveformNetwork(self.filters, self.cells, len(state[_PREFIX + "output.bias"]))
        net.load_state_dict({key: on_device(state[_PREFIX + key]) for key in net.state_dict()})
        net.to(device()).eval().requires_grad_(False)
        size, scores = self.chunks * CHUNK, []
        for samples in map(_levelled, inputs[0]):
            crops = np.stack(
                [_crop(samples, start, size) for start in range(0, len(samples), size)]
            )
            logits = [net(batch).cpu().numpy() for batch in on_device(crops).split(self.batch)]
            scores.append(np.concatenate(logits).mean(axis=0))
        return np.array(scores)


def _levelled(samples: Array) -> Array:
    """Zero mean and unit variance, unless the clip is all but silent."""
    return (samples - samples.mean()) / max(float(samples.std()), 1e-5)


def _crop(samples: Array, start: int, size: int) -> Array:
    return samples.take(np.arange(start, start + size), mode="wrap")
