"""The bag of audio words of the challenge's baseline."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.errors import UserError
from paraling.learn import backend
from paraling.learn.frames import Scaler, sample, survey
from paraling.nodes.base import Fitted, Trainable
from paraling.nodes.examples import Examples

log = logging.getLogger(__name__)

CODEBOOKS = ("descriptors", "deltas")

SURPLUS = 10
"""Frames drawn for each word, since silence repeats itself and words must differ."""


class BagOfAudioWords(Trainable):
    """Log counts of the words nearest to each frame, for the descriptors and for their deltas.

    A frame is its descriptors followed by their deltas. Words are standardised training frames,
    drawn at random.
    """

    step = "train_ubm"
    takes = ("frames",)
    yields = "vector"
    supervised = False
    gpu = True

    words: int = Field(
        1000, ge=1, le=32_000, description="Each of the two codebooks has this many words."
    )
    assignments: int = Field(
        10, ge=1, le=1000, description="Each frame counts towards this many of its nearest words."
    )

    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        (clips,) = data.inputs
        if (width := clips[0].shape[1]) % 2:
            raise UserError(
                f"boaw needs frames of descriptors followed by as many deltas, but its input has "
                f"{width} values a frame. Give it compare_lld."
            )
        scaler, lengths = survey(clips)
        frames = sample(clips, lengths, scaler, SURPLUS * self.words, rng)
        state = scaler.state()
        for name, half in zip(CODEBOOKS, np.hsplit(frames, 2), strict=True):
            _, distinct = np.unique(half, axis=0, return_index=True)
            state[name] = half[np.sort(distinct)[: self.words]]
            if len(distinct) < self.words:
                message = "the %s have too few distinct frames for %d words, so %d are used"
                log.warning(message, name, self.words, len(distinct))
        return Fitted(state)

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterator[Array]:
        (clips,) = inputs
        on = backend.for_clips(clips, self.words)
        codebooks = [on.put(state[name]) for name in CODEBOOKS]
        energies = [(words * words).sum(axis=1) / 2 for words in codebooks]
        for batch in on.batches(map(Scaler.load(state), clips), self.words):
            counts = np.zeros((len(batch.lengths), len(CODEBOOKS), self.words))
            for k, (words, energy) in enumerate(zip(codebooks, energies, strict=True)):
                half = batch.frames[..., k * words.shape[1] : (k + 1) * words.shape[1]]
                for block in on.blocks(batch, len(words)):
                    # Half the squared distance, less a term that is the same for every word.
                    distances = energy - half[:, block] @ words.T
                    nearest = on.get(on.smallest(distances, min(self.assignments, len(words))))
                    for clip, real in enumerate(np.maximum(batch.lengths - block.start, 0)):
                        counts[clip, k] += np.bincount(
                            nearest[clip, :real].ravel(), None, self.words
                        )
            yield from np.log10(counts.reshape(len(counts), -1) + 1).astype(np.float32)
