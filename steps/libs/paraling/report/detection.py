"""Two classes as a detection task: sensitivity, specificity and the ROC."""

from dataclasses import dataclass

import numpy as np

from paraling.arrays import Array
from paraling.report.bootstrap import Bootstrap, Estimate
from paraling.report.clips import Clips
from paraling.splits import encode


@dataclass(frozen=True)
class Detection:
    """One system's figures over ``n`` clips or speakers."""

    n: int
    sensitivity: Estimate
    specificity: Estimate
    auc: Estimate


class Trials:
    """Clips of both classes, taken one by one or pooled by speaker.

    A speaker's trial has the mean posterior of their clips. One with both classes gives two.
    """

    def __init__(self, clips: Clips, positive: int, by_speaker: bool) -> None:
        self._positive = positive
        pooled = encode((2 * clips.speakers + clips.labels).tolist())
        self._trial = pooled if by_speaker else np.arange(len(clips))
        first = np.unique(self._trial, return_index=True)[1]
        self._labels, speakers = clips.labels[first], clips.speakers[first]
        self._targets = self._labels == positive
        self._both, self._of_targets, self._of_others = (
            Bootstrap(self._labels[kept], speakers[kept], clips.seed)
            for kept in (slice(None), self._targets, ~self._targets)
        )

    def detect(self, posteriors: Array) -> Detection:
        """Score posteriors of shape (clips, 2)."""
        means = self._pool(posteriors)
        hits = means.argmax(axis=1) == self._labels
        return Detection(
            len(hits),
            self._of_targets.recall(hits[self._targets]),
            self._of_others.recall(hits[~self._targets]),
            self._both.auc(placements(self._targets, self._odds(means))),
        )

    def roc(self, posteriors: Array) -> tuple[Array, Array]:
        """The rates of false alarms and of hits as the threshold falls."""
        _, rank = np.unique(-self._odds(self._pool(posteriors)), return_inverse=True)
        alarms, hits = (
            np.append(0.0, np.bincount(rank, kept).cumsum() / kept.sum())
            for kept in (~self._targets, self._targets)
        )
        return alarms, hits

    def _pool(self, posteriors: Array) -> Array:
        totals = np.stack([np.bincount(self._trial, column) for column in posteriors.T], axis=1)
        return totals / np.bincount(self._trial)[:, None]

    def _odds(self, posteriors: Array) -> Array:
        """Log odds, which still order clips whose larger posterior has rounded to 1."""
        logs = np.log(np.maximum(posteriors, np.finfo(float).tiny))
        return logs[:, self._positive] - logs[:, 1 - self._positive]


def placements(targets: Array, scores: Array) -> Array:
    """The share of the other class that each trial is rightly ordered against. Ties count half."""
    _, rank = np.unique(scores, return_inverse=True)
    of_targets, of_others = (np.bincount(rank, kept) / kept.sum() for kept in (targets, ~targets))
    others_below = of_others.cumsum() - of_others / 2
    targets_above = 1 - of_targets.cumsum() + of_targets / 2
    return np.where(targets, others_below[rank], targets_above[rank])
