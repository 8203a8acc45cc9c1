"""From a recording to its events: cut out the sounds, judge them, smooth, and merge."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from paraling.arrays import Array
from paraling.dsp.cutting import Cutting, Piece, cut
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.io import audio
from paraling.io.audio import Source
from paraling.model import BATCH_SECONDS, Model, Prediction

NEIGHBOUR_WEIGHT = 0.25
JOINED_PAUSES = 1.5
"""Sounds belong together if no more than this many of the cutting's longest pause lie between."""


class Event(NamedTuple):
    """A stretch of a recording, in seconds from its start, and the answer for it."""

    start: float
    end: float
    answer: Prediction

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Detection:
    """What was found in a recording of so many ``seconds``.

    Attributes:
        events: In order of time. None overlap.
        declined: The sounds that lie outside the model's limits.
    """

    source: Source
    seconds: float
    events: list[Event]
    declined: list[Event]

    def reasons(self) -> Counter[str | None]:
        """How many sounds were declined for each reason."""
        return Counter(sound.answer.reason for sound in self.declined)


def check(model: Model) -> None:
    """Refuse a model that cannot detect events."""
    if model.by_speaker:
        raise UserError(
            f"{model.folder} normalises over each speaker's clips, but who speaks when in a long "
            "recording is not known. Train a model without speaker_norm."
        )


def detect(
    model: Model, source: Source, cutting: Cutting | None = None, always_decide: bool = False
) -> Detection:
    """The events in a recording. It is cut as the model's training clips were, by default."""
    check(model)
    cutting = cutting or model.manifest.cutting
    length = 0

    def blocks() -> Iterator[Array]:
        nonlocal length
        for block in audio.stream(source):
            length += len(block)
            yield block

    decided: list[Event] = []
    declined: list[Event] = []
    for batch in _batches(cut(blocks(), cutting)):
        answers = model.judge([piece.samples for piece in batch], always_decide)
        for piece, answer in zip(batch, answers, strict=True):
            (declined if answer.reason else decided).append(Event(piece.start, piece.end, answer))
    events = join(decided, JOINED_PAUSES * cutting.pause, model)
    return Detection(source, length / RATE, events, declined)


def join(sounds: Sequence[Event], gap: float, model: Model) -> list[Event]:
    """Events from sounds, of which those within ``gap`` seconds are smoothed and merged."""
    return [event for run in _runs(sounds, gap) for event in _merged(_smoothed(run, model), model)]


def _batches(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    batch: list[Piece] = []
    for piece in pieces:
        batch.append(piece)
        if sum(len(held.samples) for held in batch) >= BATCH_SECONDS * RATE:
            yield batch
            batch = []
    if batch:
        yield batch


def _runs(sounds: Sequence[Event], gap: float) -> list[list[Event]]:
    """The sounds, parted wherever more than ``gap`` seconds lie between two."""
    runs: list[list[Event]] = []
    for sound in sounds:
        if not runs or sound.start - runs[-1][-1].end > gap:
            runs.append([])
        runs[-1].append(sound)
    return runs


def _smoothed(run: Sequence[Event], model: Model) -> Iterator[Event]:
    """Each sound, decided with the help of its two neighbours. Longer sounds count for more."""
    for number, sound in enumerate(run):
        near = run[max(number - 1, 0) : number + 2]
        weights = [other.seconds * (1 if other is sound else NEIGHBOUR_WEIGHT) for other in near]
        yield sound._replace(answer=_mean(near, weights, model))


def _merged(run: Iterable[Event], model: Model) -> Iterator[Event]:
    """One event for each succession of sounds with one label."""
    for _, group in groupby(run, key=lambda sound: sound.answer.label):
        sounds = list(group)
        answer = _mean(sounds, [sound.seconds for sound in sounds], model)
        yield Event(sounds[0].start, sounds[-1].end, answer)


def _mean(sounds: Sequence[Event], weights: Sequence[float], model: Model) -> Prediction:
    outputs = [list(sound.answer.scores.values()) for sound in sounds]
    return model.decide(np.average(outputs, axis=0, weights=weights))
