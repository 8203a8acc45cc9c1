"""All that is found in an outcome. This is the one place that asks which kind of target it has."""

from paraling.report import columns
from paraling.report.classification import ClassResults
from paraling.report.declined import Declined
from paraling.report.groups import Groups
from paraling.report.measures import Measures
from paraling.report.outcome import Outcome
from paraling.report.regression import NumberResults
from paraling.report.results import Results
from paraling.report.shortcuts import Shortcuts


def score(outcome: Outcome) -> Results:
    return (ClassResults if outcome.target.has_classes else NumberResults)(outcome)


class Findings:
    """Every figure, computed once for all the tables and pages."""

    def __init__(self, outcome: Outcome) -> None:
        self.results = score(outcome)
        suitable = columns.suitable(self.results.corpus.utterances)
        self.shortcuts = Shortcuts(self.results, suitable)
        self.groups = Groups(self.results, suitable)
        self.measures = Measures(self.results)
        self.declined = Declined(self.results) if self.results.is_evaluation else None
