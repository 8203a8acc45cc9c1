"""The labelled clips of a split, and a system's decisions on them, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from paraling.arrays import Array
from paraling.corpus.records import Utterance
from paraling.report.bootstrap import Bootstrap
from paraling.report.estimate import Estimate
from paraling.report.metric import Metric, Resampling
from paraling.report.outcome import Scores
from paraling.splits import encode


@dataclass(frozen=True, eq=False)
class Sample:
    """Clips that are scored together.

    Attributes:
        labels: Class numbers, or the numbers to predict.
    """

    utterances: Sequence[Utterance]
    labels: Array
    metric: Metric
    seed: int

    def __len__(self) -> int:
        return len(self.utterances)

    @cached_property
    def ids(self) -> list[str]:
        return [u.id for u in self.utterances]

    @cached_property
    def speakers(self) -> Array:
        """Numbers that tell nothing of the speakers' names."""
        return encode([u.speaker for u in self.utterances])

    @cached_property
    def speaker_count(self) -> int:
        return int(self.speakers.max(initial=-1)) + 1

    @cached_property
    def groups(self) -> Array:
        """What is resampled: speakers, joined where copies or overlaps tie their clips."""
        return encode([u.group for u in self.utterances])

    @cached_property
    def resampling(self) -> Resampling:
        return self.metric.resampling(self.labels, self.groups, self.seed)

    @cached_property
    def proportions(self) -> Bootstrap:
        """For shares of the clips, whatever their labels."""
        return Bootstrap(np.zeros(len(self)), self.groups, self.seed)

    @property
    def too_few(self) -> bool:
        return self.metric.too_few(self.labels, self.groups)

    def part(self, rows: Array) -> Self:
        """The clips with these row numbers."""
        utterances = [self.utterances[row] for row in rows.tolist()]
        return replace(self, utterances=utterances, labels=self.labels[rows])

    def stack(self, scores: Scores) -> Array:
        """The outputs for these clips, (clips, columns)."""
        return np.array([scores[id] for id in self.ids])


@dataclass(frozen=True, eq=False)
class Scored:
    """One system's outputs (clips, columns) on a sample, and the decisions that follow."""

    sample: Sample
    outputs: Array
    decisions: Array

    @cached_property
    def marks(self) -> Array:
        return self.sample.metric.marks(self.sample.labels, self.decisions)

    @cached_property
    def score(self) -> Estimate:
        """The UAR or the MAE."""
        return self.sample.resampling.mean(self.marks)


def pool(cells: Array, values: Array) -> Array:
    """The mean of ``values`` (clips, columns) in each of the cells, which are numbered from 0."""
    totals = np.stack([np.bincount(cells, column) for column in values.T], axis=1)
    return totals / np.bincount(cells)[:, None]


def first_rows(cells: Array) -> Array:
    """The first clip of each cell."""
    return np.unique(cells, return_index=True)[1]
