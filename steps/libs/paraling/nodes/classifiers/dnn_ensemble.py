"""Deep networks on utterance features, with probabilistic sampling: Szeged's section 3.5."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn.device import device
from paraling.learn.frames import Scaler
from paraling.learn.sampling import probabilistic_batches
from paraling.learn.vectors import MOST_VALUES, gigabytes, standardise
from paraling.nodes.classifier import Candidate, Classifier
from paraling.nodes.examples import Examples, joined
from paraling.nodes.settings import HIDDEN, RATE, Hidden
from paraling.posteriors import posteriors


class DnnEnsemble(Classifier):
    """The mean posterior of several rectifier networks on standardised vectors."""

    step = "train_networks"
    takes = ("vector",)
    repeats = True
    gpu = True

    networks: int = Field(
        10, ge=1, le=100, description="This many networks are trained, and their outputs averaged."
    )
    hidden: Hidden = Field((1000, 1000, 1000), description=HIDDEN)
    balance: float = Field(
        1.0,
        ge=0,
        le=1,
        description="Training draws every class equally often at 1, and as often as it occurs at "
        "0. The paper calls it λ.",
    )
    epochs: int = Field(
        8, ge=1, le=1000, description="A network draws this many times as many clips as there are."
    )
    max_steps: int = Field(300, ge=1, description="A network takes at most so many training steps.")
    batch: int = Field(128, ge=1, le=65536, description="Each training step takes so many clips.")
    rate: float = Field(1e-3, gt=0, le=1, description=RATE)

    def memory(self, clips: int, seconds: float) -> float:
        """The vectors, a network in training, and two states in half precision."""
        weights = sum(a * b for a, b in pairwise([MOST_VALUES, *self.hidden]))
        return gigabytes(clips) + weights * (24 + 6 * self.networks) / 2**30

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        import torch

        from paraling.learn import networks

        vectors = joined(*data.inputs)
        scaler = standardise(vectors)
        sizes = [vectors.shape[1], *self.hidden, data.num_classes]
        steps = min(self.max_steps, self.epochs * -(-len(data) // self.batch))
        on = device(3 * self.networks * steps * self.batch * networks.multiply_adds(sizes))
        inputs, targets = torch.from_numpy(vectors).to(on), torch.from_numpy(data.labels).to(on)

        def lesson(own: np.random.Generator) -> networks.Lesson:
            drawn = probabilistic_batches(data.labels, self.balance, self.batch, own)
            batches = torch.from_numpy(np.array(list(islice(drawn, steps)))).to(on)
            return networks.Lesson(((inputs[clips], targets[clips]) for clips in batches), steps)

        lessons = [lesson(own) for own in rng.spawn(self.networks)]
        # Half precision halves a state of 84 million weights, and every score comes from it.
        trained = networks.train_rectifiers(sizes, lessons, self.rate, np.float16, on, rng)
        yield scaler.state() | trained

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        import torch

        from paraling.learn import networks

        on = device(len(inputs[0]) * sum(layer.size for layer in networks.layers_of(state)))
        vectors = torch.from_numpy(Scaler.load(state)(joined(*inputs))).to(on)
        logits = torch.cat([net(vectors[None]) for net in networks.each_network(state, on)])
        return np.log(posteriors(logits.cpu().numpy()).mean(axis=0))
