"""The clips that a saved model declines, and how it does on the others."""

from collections import Counter

import numpy as np

from paraling.report.estimate import PERCENT, Estimate
from paraling.report.markup import Table
from paraling.report.results import Results, Section


class Declined:
    """All other figures count every clip, so that declining the hard ones flatters nothing.

    Attributes:
        share: Of the scored clips.
        decided: The model's UAR or MAE on the rest.
    """

    def __init__(self, results: Results) -> None:
        self._results, sample = results, results.sample
        reasons = results.outcome.declined
        self.reasons = Counter(reasons[id] for id in sample.ids if id in reasons)
        self.share = self.reasons.total() / len(sample)
        self.decided = Estimate(np.nan)
        if len(rows := np.flatnonzero([id not in reasons for id in sample.ids])):
            self.decided = sample.part(rows).resampling.mean(results.final[results.top].marks[rows])

    def sentence(self) -> str:
        results, count = self._results, self.reasons.total()
        if not count:
            return "The model declines no clip."
        rest = f" On the others its {results.metric.name} is {self.decided}." * (self.share < 1)
        return (
            f"The model declines {count} of {len(results.sample)} clips "
            f"({PERCENT.text(self.share)}%) as unlike its training data.{rest} "
            "Every other figure makes it decide on all clips."
        )

    def section(self) -> Section:
        total = len(self._results.sample)
        rows = [[why, str(n), PERCENT.text(n / total)] for why, n in self.reasons.most_common()]
        table = Table(f"Declined clips {self._results.where}", ["Reason", "Clips", "%"], rows)
        return Section("declined", "Declined clips", self.sentence(), [table])
