"""The end-to-end system of the challenge's baseline."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn.device import device
from paraling.learn.sampling import probabilistic_batches
from paraling.nodes.classifier import Candidate, Classifier
from paraling.nodes.examples import Examples
from paraling.nodes.settings import RATE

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

    filters: int = Field(40, ge=1, le=1024, description="Each convolution has this many filters.")
    cells: int = Field(128, ge=1, le=4096, description="Each LSTM layer has this many cells.")
    chunks: int = Field(
        50, ge=1, le=1500, description="A crop is this many chunks of 40 ms, so 50 make 2 seconds."
    )
    epochs: int = Field(
        30, ge=1, le=1000, description="Training takes this many crops for each clip, on average."
    )
    batch: int = Field(16, ge=1, le=1024, description="Each training step takes so many crops.")
    rate: float = Field(2e-3, gt=0, le=1, description=RATE)

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        import torch

        from paraling.learn.networks import optimise
        from paraling.learn.waveform_network import CHUNK, WaveformNetwork

        def crop(clip: int) -> Array:
            samples = _levelled(data.inputs[0][clip])
            return _crop(samples, int(rng.integers(len(samples))), self.chunks * CHUNK)

        torch.manual_seed(int(rng.integers(2**62)))
        on, steps = device(), self.epochs * -(-len(data) // self.batch)
        net = WaveformNetwork(self.filters, self.cells, data.num_classes).to(on)
        batches = (
            (
                torch.from_numpy(np.stack([crop(clip) for clip in clips])).to(on),
                torch.from_numpy(data.labels[clips]).to(on),
            )
            for clips in probabilistic_batches(data.labels, 1.0, self.batch, rng)
        )
        curve = optimise(net, batches, steps, self.rate)
        yield {_PREFIX + k: v.cpu().numpy() for k, v in net.state_dict().items()} | {"curve": curve}

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        import torch

        from paraling.learn.waveform_network import CHUNK, WaveformNetwork

        net = WaveformNetwork(self.filters, self.cells, len(state[_PREFIX + "output.bias"]))
        net.load_state_dict({key: torch.tensor(state[_PREFIX + key]) for key in net.state_dict()})
        # The first convolution, which is most of the work, spans 80 samples at every second one.
        on = device(len(inputs[0]) * len(inputs[0][0]) * 40 * self.filters)
        net.to(on).eval().requires_grad_(False)
        size, scores = self.chunks * CHUNK, []
        for samples in map(_levelled, inputs[0]):
            crops = np.stack(
                [_crop(samples, start, size) for start in range(0, len(samples), size)]
            )
            logits = [net(batch) for batch in torch.from_numpy(crops).to(on).split(self.batch)]
            scores.append(torch.cat(logits).mean(dim=0).cpu().numpy())
        return np.array(scores)


def _levelled(samples: Array) -> Array:
    """Zero mean and unit variance, unless the clip is all but silent."""
    return (samples - samples.mean()) / max(float(samples.std()), 1e-5)


def _crop(samples: Array, start: int, size: int) -> Array:
    return samples.take(np.arange(start, start + size), mode="wrap")
