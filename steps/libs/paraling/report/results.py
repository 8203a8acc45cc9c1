"""Every figure of an experiment, computed once for all the tables and pages."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from paraling.arrays import Array
from paraling.metrics import uar
from paraling.report import shortcuts
from paraling.report.bootstrap import Difference, Estimate
from paraling.report.clips import Clips
from paraling.report.detection import Detection, Trials
from paraling.report.outcome import Outcome, Scores

BASELINE = "baseline_svm"


@dataclass(frozen=True)
class Scored:
    """One system's posteriors, (clips, classes), on one split."""

    clips: Clips
    posteriors: Array

    @cached_property
    def decisions(self) -> Array:
        return self.posteriors.argmax(axis=1)

    @cached_property
    def hits(self) -> Array:
        return self.decisions == self.clips.labels

    @cached_property
    def uar(self) -> Estimate:
        return self.clips.bootstrap.recall(self.hits)

    @cached_property
    def confusion(self) -> Array:
        """Counts of clips, by true class and then by decision."""
        classes = self.posteriors.shape[1]
        cells = self.clips.labels * classes + self.decisions
        return np.bincount(cells, minlength=classes**2).reshape(classes, classes)

    @cached_property
    def shares(self) -> Array:
        """The confusion as shares of each true class, whose diagonal is the recalls."""
        return self.confusion / np.maximum(self.confusion.sum(axis=1, keepdims=True), 1)


class Results:
    """An outcome, scored.

    Attributes:
        scored: By system and then split, for the splits that have labels.
        split: The one that the report is about: test, or dev where test labels are hidden.
        final: Each system on that split, which has the same ``clips`` for all.
        crossfit: Each system's cross-fitted dev UAR, best first.
    """

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self._clips: dict[frozenset[str], Clips] = {}
        self.scored = {
            system.name: {
                split: Scored(clips, clips.stack(system.scores[split]))
                for split in ("train_heldout", "dev", "test")
                if (clips := self._clips_of(system.scores.get(split, {})))
            }
            for system in outcome.systems
        }
        self.split = "test" if "test" in self.scored[outcome.systems[0].name] else "dev"
        self.final = {name: splits[self.split] for name, splits in self.scored.items()}
        self.clips = self.final[outcome.systems[0].name].clips
        crossfit = {system.name: self._uar(system.crossfit) for system in outcome.systems}
        self.crossfit = dict(sorted(crossfit.items(), key=lambda item: -round(item[1], 12)))
        self.ranks = {name: rank for rank, name in enumerate(self.crossfit, 1)}
        self.top = next(iter(self.crossfit))
        self.shortcuts = shortcuts.check(outcome, self.split, self.clips)

    @property
    def references(self) -> list[str]:
        """The systems that the others are tested against."""
        return [name for name in dict.fromkeys([self.top, BASELINE]) if name in self.final]

    @property
    def corpus_name(self) -> str:
        return self.outcome.corpus.name + " (SYNTHETIC)" * self.outcome.corpus.synthetic

    @property
    def chance(self) -> float:
        return 1 / len(self.clips.present)

    @property
    def is_challenge(self) -> bool:
        """Whether the papers' figures were measured on this very corpus and split."""
        outcome = self.outcome
        return outcome.corpus.challenge == outcome.recipe and len(outcome.partitions) == 1

    @cached_property
    def differences(self) -> dict[str, dict[str, Difference]]:
        """For each reference, every other system's gain over it."""
        return {
            reference: {
                name: self.clips.bootstrap.difference(scored.hits, self.final[reference].hits)
                for name, scored in self.final.items()
                if name != reference
            }
            for reference in self.references
        }

    @cached_property
    def positive(self) -> str:
        """Of two classes, the one whose recall is the sensitivity."""
        counts = Counter(u.label for u in self.outcome.corpus.utterances)
        return self.outcome.positive or min(self.outcome.classes, key=lambda name: counts[name])

    @cached_property
    def trials(self) -> dict[str, Trials]:
        """By 'clip' and, if speakers are known, by 'speaker'. Empty but for two classes."""
        if len(self.outcome.classes) != 2 or len(self.clips.present) != 2:
            return {}
        units = ["clip", "speaker"] if self.outcome.corpus.speakers_known else ["clip"]
        positive = self.outcome.classes.index(self.positive)
        return {unit: Trials(self.clips, positive, unit == "speaker") for unit in units}

    @cached_property
    def detections(self) -> dict[str, dict[str, Detection]]:
        """By unit, as in ``trials``, and then by system."""
        return {
            unit: {name: trials.detect(scored.posteriors) for name, scored in self.final.items()}
            for unit, trials in self.trials.items()
        }

    def _clips_of(self, scores: Scores) -> Clips:
        ids = frozenset(scores)
        if ids not in self._clips:
            self._clips[ids] = Clips(self.outcome, ids)
        return self._clips[ids]

    def _uar(self, scores: Scores) -> float:
        clips = self._clips_of(scores)
        return uar(clips.labels, clips.stack(scores).argmax(axis=1))
