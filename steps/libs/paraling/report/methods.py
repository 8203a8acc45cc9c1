"""A paragraph for a paper's methods: what the top system is, and how it was tested."""

import inspect
from collections.abc import Iterator

from paraling.nodes import kinds
from paraling.report.findings import Findings
from paraling.report.markup import listed
from paraling.report.outcome import System
from paraling.report.results import Results


def paragraph(findings: Findings) -> str:
    results = findings.results
    system = next(s for s in results.outcome.systems if s.name == results.top)
    return " ".join([*_system(system), *_testing(results), *_statistics(findings)])


def _system(system: System) -> Iterator[str]:
    """Each kind of part once, in the words of its own documentation."""
    yield "Recordings were analysed with paraling, as 16 kHz mono audio."
    by_kind: dict[str, list[str]] = {}
    for name, description in system.nodes.items():
        by_kind.setdefault(description["kind"], []).append(name)
    if by_kind:
        parts = (f"{listed(names)} ({_summary(kind)})" for kind, names in by_kind.items())
        yield f"From audio to decision, {system.name} has these parts: {'; '.join(parts)}."
    if copies := [name for node in system.nodes.values() for name in node.get("augment", ())]:
        # The copy of a feature is called FEATURE+AUGMENTATION.
        names = sorted({name.rpartition("+")[2] for name in copies})
        yield f"Training also used altered copies of its clips: {listed(names)}."


def _summary(kind: str) -> str:
    line = (inspect.getdoc(kinds.find(kind)) or "").partition("\n")[0].removesuffix(".")
    first, space, rest = line.partition(" ")
    return (first.lower() if first in ("A", "An", "The") else first) + space + rest


def _testing(results: Results) -> Iterator[str]:
    outcome, unit = results.outcome, results.unit

    def size(ids: list[str]) -> str:
        sample = results.sample_of(ids)
        return (
            f"{len(sample)} clips" + f" of {sample.speaker_count} speakers" * results.has_speakers
        )

    scored = size(results.sample.ids)
    if results.is_evaluation:
        yield f"The saved model was tested as it is on {scored} from {results.corpus_name}."
    elif (folds := len(outcome.partitions)) > 1:
        yield (
            f"It was tested by {folds}-fold cross-validation over {unit}, on {scored} from "
            f"{results.corpus_name}. Each fold was scored by a system trained and tuned on the "
            "other folds alone, and the scores were pooled."
        )
    else:
        train, dev, _ = outcome.partitions[0]
        ending = f"{scored} for testing" if results.split == "test" else "a hidden test set"
        yield (
            f"The corpus {results.corpus_name} was divided into {size(train)} for training, "
            f"{size(dev)} for development (dev), and {ending}. "
            "No test label was used in training or tuning."
        )
    if not results.has_speakers:
        yield "Speakers were not identified, so it is not known whether any gave several clips."
    elif not results.is_evaluation:
        yield "No speaker was in both training and test."
    if outcome.speaker_norm:
        yield "Features were normalised over all of each speaker's clips, without their labels."
    if len(results.ranks) > 1:
        yield (
            f"It was chosen among {len(results.ranks)} systems by its cross-fitted dev "
            f"{results.metric.name}."
        )
    yield from results.remarks()


def _statistics(findings: Findings) -> Iterator[str]:
    results, metric = findings.results, findings.results.metric
    yield (
        f"The figure of merit is the {metric.meaning} ({metric.name}), with 95% intervals and "
        f"paired tests from a {metric.method} over {results.unit}."
    )
    if findings.shortcuts.scores:
        cues = listed(["clip length", "level", "sample rate", *findings.groups.by_column])
        yield f"To check for confounds, ridge regressions were fitted on {cues} alone."
