"""Frame-level classification: sections 2.1 and 3.1 of the Szeged paper, and cross-fitting."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from paraling import splits
from paraling.arrays import Array, State
from paraling.errors import UserError
from paraling.learn.device import device
from paraling.learn.frames import Scaler, survey
from paraling.nodes.base import Fitted, Trainable
from paraling.nodes.examples import Examples
from paraling.nodes.settings import HIDDEN, RATE, Hidden, Odd

log = logging.getLogger(__name__)

BLOCK = 4096
RUN = 1 << 16
"""The frames that a network takes at once when it is applied, and those that are read at once."""


class FrameDnn(Trainable):
    """A rectifier network that labels each frame as its clip, and yields the frames' posteriors.

    Its posteriors on its own training clips are biased. The paper spends a share of train on the
    network, and later nodes leave those clips out. With ``folds``, there is a network for each
    fold of speakers, and every clip's posteriors come from one that never heard its speaker.
    """

    step = "train_frame_dnn"
    takes = ("frames",)
    yields = "frames"
    gpu = True

    context: Odd = Field(
        15, ge=1, le=201, description="The network sees this odd number of frames around each one."
    )
    hidden: Hidden = Field((256, 256, 256), description=HIDDEN)
    share: float = Field(
        0.25,
        gt=0,
        lt=1,
        description="The network learns from this share of train, which the classifiers on its "
        "output must then leave out.",
    )
    folds: int | None = Field(
        None,
        ge=2,
        le=20,
        description="With a number such as 3, that many networks are trained, each without one "
        "fold of the speakers. No clip need then be left out, and `share` is not used.",
    )
    epochs: int = Field(6, ge=1, le=1000, description="Training passes over the frames this often.")
    max_frames: int = Field(
        8_000_000, ge=1, description="Training stops early once a network has seen so many frames."
    )
    batch: int = Field(512, ge=1, le=65536, description="Each training step takes so many frames.")
    rate: float = Field(1e-3, gt=0, le=1, description=RATE)

    def memory(self, clips: int, seconds: float) -> float:
        """torch, and a buffer that holds up to five and a half hours of frames."""
        return 1 + 2 * min(seconds / 20_000, 1)

    def reads_dev(self, speakers_known: bool) -> bool:
        return bool(self.folds) and not speakers_known

    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        train, _ = data.sides()
        if self.folds:
            # Without speakers, the one boundary to trust is that between train and dev.
            pool = train if data.speakers_known else np.arange(len(data))
            pairs = splits.inner_folds(data.labels[pool], data.speakers[pool], self.folds, rng)
            if pairs:
                return self._cross_fit(data, [(pool[fit], pool[hold]) for fit, hold in pairs], rng)
            log.warning("a class has one speaker in train, so the network was not cross-fitted")
        spent = train[self._spent(data.subset(train), rng)]
        return Fitted(self.train(data, [spent], rng), spent=spent.tolist())

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterator[Array]:
        """Posteriors (frames, classes).

        Cross-fitted networks take turns frame by frame. Their mean would be less extreme than the
        posteriors that the training clips got, from one network each.
        """
        import torch

        from paraling.learn import networks, splicing

        (clips,), layers = inputs, networks.layers_of(state)
        on = device(len(clips) * len(clips[0]) * sum(layer[0].size for layer in layers))
        nets = list(networks.each_network(state, on))
        for run in splicing.runs(map(Scaler.load(state), clips), RUN):
            spliced = splicing.Spliced(run, self.context, on, torch.float32)
            turns = np.concatenate([np.arange(len(clip)) % len(nets) for clip in run])
            outputs = np.empty((len(turns), layers[-1].shape[1]), np.float32)
            for turn, net in enumerate(nets):
                frames = np.flatnonzero(turns == turn)
                logits = [net(block[None])[0] for block in spliced.windows(frames, BLOCK)]
                outputs[frames] = torch.cat(logits).softmax(dim=1).cpu().numpy()
            yield from np.split(outputs, np.cumsum([len(clip) for clip in run[:-1]], dtype=int))

    def _spent(self, data: Examples, rng: np.random.Generator) -> Array:
        """About ``share`` of the clips, by speakers if known, with every class on both sides."""
        groups = data.speakers if data.speakers_known else np.arange(len(data))
        spent = splits.divide(data.labels, groups, [self.share, 1 - self.share], rng) == 0
        if len(set(data.labels[spent])) == len(set(data.labels[~spent])) == data.num_classes:
            return np.flatnonzero(spent)
        raise UserError(
            "the frame DNN and the classifiers on its output need every class from different "
            "speakers, so train needs each class from at least 2. Add speakers, or use --systems "
            "to run systems without a frame DNN."
        )

    def _cross_fit(
        self, data: Examples, pairs: Sequence[tuple[Array, Array]], rng: np.random.Generator
    ) -> Fitted:
        state = self.train(data, [fit for fit, _ in pairs], rng)
        heldout: dict[int, Array] = {}
        for k, (_, hold) in enumerate(pairs):
            alone = {
                key: a[k : k + 1] if key.startswith("layer") else a for key, a in state.items()
            }
            outputs = self.apply(alone, *data.subset(hold).inputs)
            heldout.update(zip(hold.tolist(), outputs, strict=True))
        return Fitted(state, heldout=heldout)

    def train(self, data: Examples, parts: Sequence[Array], rng: np.random.Generator) -> State:
        """A network for each list of clips."""
        from paraling.learn import networks, splicing

        used = np.unique(np.concatenate(parts))
        scaler, lengths = survey(data.subset(used).inputs[0])
        sizes = [self.context * len(scaler.gain), *self.hidden, data.num_classes]
        own_lengths = [lengths[np.searchsorted(used, clips)] for clips in parts]
        shown = [min(self.epochs * int(own.sum()), self.max_frames) for own in own_lengths]
        on, lessons = device(3 * sum(shown) * networks.multiply_adds(sizes)), []
        for clips, own, frames in zip(parts, own_lengths, shown, strict=True):
            part, (own_rng,) = data.subset(clips), rng.spawn(1)
            batches = splicing.shuffled_batches(
                part.inputs[0], part.labels, own, scaler, self.context, self.batch, on, own_rng
            )
            lessons.append(networks.Lesson(batches, max(self.epochs, -(-frames // self.batch))))
        trained = networks.train_rectifiers(sizes, lessons, self.rate, np.float32, on, rng)
        return scaler.state() | trained
