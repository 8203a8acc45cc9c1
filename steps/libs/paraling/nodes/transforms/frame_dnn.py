"""Frame-level classification: sections 2.1 and 3.1 of the Szeged paper, and cross-fitting."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from paraling import splits
from paraling.arrays import Array, State
from paraling.errors import UserError
from paraling.learn.frames import Scaler, survey
from paraling.nodes.base import Fitted, Trainable
from paraling.nodes.examples import Examples
from paraling.nodes.settings import Hidden, Odd

log = logging.getLogger(__name__)

BLOCK = 4096


class FrameDnn(Trainable):
    """A rectifier network that labels each frame as its clip, and yields the frames' posteriors.

    Its posteriors on its own training clips are biased. The paper spends a share of train on the
    network, and later nodes leave those clips out. With ``folds``, there is a network for each
    fold of speakers, and every clip's posteriors come from one that never heard its speaker.
    """

    step = "train_frame_dnn"
    takes = ("frames",)
    yields = "frames"
    memory_gb = 3
    gpu = True

    context: Odd = Field(15, ge=1, le=201, description="Frames in the window; an odd number")
    hidden: Hidden = Field((256, 256, 256), description="Units in each hidden layer")
    share: float = Field(0.25, gt=0, lt=1, description="Part of train spent on the network")
    folds: int | None = Field(None, ge=2, le=20, description="Cross-fit, and spend no clip")
    epochs: int = Field(6, ge=1, le=1000, description="Passes over the frames")
    max_frames: int = Field(8_000_000, ge=1, description="Most frames to show a network in all")
    batch: int = Field(512, ge=1, le=65536, description="Frames in a step")
    rate: float = Field(1e-3, gt=0, le=1, description="Adam's peak learning rate")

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

        nets, scaler = list(networks.unpack(state)), Scaler.load(state)
        for clip in inputs[0]:
            frames = networks.on_device(splicing.padded(scaler(clip), self.context))
            spliced = splicing.windows(frames, self.context)
            outputs = frames.new_empty((len(clip), len(nets[0][-1])))
            for turn, net in enumerate(nets):
                blocks = spliced[turn :: len(nets)].split(BLOCK)
                outputs[turn :: len(nets)] = torch.cat([networks.logits(net, b) for b in blocks])
            yield outputs.softmax(dim=1).cpu().numpy()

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
        nets, curves = [], []
        for clips in parts:
            part, frames = data.subset(clips), lengths[np.searchsorted(used, clips)]
            batches = splicing.shuffled_batches(
                part.inputs[0], part.labels, frames, scaler, self.context, self.batch, rng
            )
            shown = min(self.epochs * int(frames.sum()), self.max_frames)
            steps = max(self.epochs, -(-shown // self.batch))
            net, curve = networks.train_rectifier(sizes, batches, steps, self.rate, rng)
            nets.append(net)
            curves.append(curve)
        return scaler.state() | networks.pack(nets, np.float32) | {"curve": curves[0]}
