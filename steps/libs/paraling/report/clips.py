"""The labelled clips of a split, as arrays."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from paraling.arrays import Array
from paraling.corpus.records import Utterance
from paraling.report.bootstrap import Bootstrap
from paraling.report.outcome import Outcome, Scores
from paraling.splits import encode


class Clips:
    """Those of ``ids`` whose labels are known.

    They stand in the order of their audio's fingerprints, which no renaming changes.

    Attributes:
        labels: Indices into the outcome's classes.
        present: The classes that have a clip.
        speakers: Numbers that tell nothing of the speakers' names.
    """

    def __init__(self, outcome: Outcome, ids: Iterable[str]) -> None:
        wanted = set(ids)
        self.utterances: list[Utterance] = sorted(
            (u for u in outcome.corpus.utterances if u.id in wanted and u.label is not None),
            key=lambda u: (u.digest, u.name, u.source.start),
        )
        self.ids = [u.id for u in self.utterances]
        numbers = {name: number for number, name in enumerate(outcome.classes)}
        self.labels = np.array([numbers[str(u.label)] for u in self.utterances], dtype=np.int64)
        self.present: list[int] = np.unique(self.labels).tolist()
        self.speakers = encode([u.speaker for u in self.utterances])
        self.seed = outcome.seed

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.labels, self.speakers, self.seed)

    def stack(self, scores: Scores) -> Array:
        """The posteriors of these clips, (clips, classes)."""
        return np.array([scores[id] for id in self.ids])
