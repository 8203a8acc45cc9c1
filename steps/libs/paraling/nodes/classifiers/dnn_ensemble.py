"""Deep networks on utterance features, with probabilistic sampling: Szeged's section 3.5."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn.frames import Scaler
from paraling.learn.sampling import probabilistic_batches
from paraling.learn.selection import posteriors
from paraling.learn.vectors import standardise
from paraling.nodes.classifier import Candidate, Classifier
from paraling.nodes.examples import Examples, joined
from paraling.nodes.settings import Hidden


class DnnEnsemble(Classifier):
    """The mean posterior of several rectifier networks on standardised vectors."""

    step = "train_networks"
    takes = ("vector",)
    repeats = True
    memory_gb = 4
    gpu = True

    networks: int = Field(10, ge=1, le=100, description="Networks to average")
    hidden: Hidden = Field((1000, 1000, 1000), description="Units in each hidden layer")
    balance: float = Field(1.0, ge=0, le=1, description="λ: 1 draws classes equally, 0 by prior")
    epochs: int = Field(8, ge=1, le=1000, description="Draws, as a multiple of the clips")
    max_steps: int = Field(300, ge=1, description="Most steps for a network")
    batch: int = Field(128, ge=1, le=65536, description="Clips in a step")
    rate: float = Field(1e-3, gt=0, le=1, description="Adam's peak learning rate")

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        from paraling.learn.networks import on_device, pack, train_rectifier

        vectors = joined(*data.inputs)
        scaler = standardise(vectors)
        inputs, targets = on_device(vectors), on_device(data.labels)
        drawn = map(on_device, probabilistic_batches(data.labels, self.balance, self.batch, rng))
        batches = ((inputs[clips], targets[clips]) for clips in drawn)
        sizes = [vectors.shape[1], *self.hidden, data.num_classes]
        steps = min(self.max_steps, self.epochs * -(-len(data) // self.batch))
        trained = [
            train_rectifier(sizes, batches, steps, self.rate, rng) for _ in range(self.networks)
        ]
        nets, curves = zip(*trained, strict=True)
        # Half precision halves a state of 84 million weights, and every score comes from it.
        yield scaler.state() | pack(nets, np.float16) | {"curve": np.mean(curves, axis=0)}

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        from paraling.learn.networks import logits, on_device, unpack

        vectors = on_device(Scaler.load(state)(joined(*inputs)))
        outputs = np.stack([logits(net, vectors).cpu().numpy() for net in unpack(state)])
        return np.log(posteriors(outputs).mean(axis=0))
