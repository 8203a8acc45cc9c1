"""What a reader must know to trust the tables, in sentences that name no file or speaker."""

from collections.abc import Iterator

from paraling.report.findings import Findings
from paraling.report.groups import BALANCED
from paraling.report.markup import BY_CLIP, SYNTHETIC, listed
from paraling.report.results import Results
from paraling.report.shortcuts import shortcut_name

POOLED = (
    "--folds POOLED the corpus's own test split with the rest, so systems were trained on clips "
    "from it. These are not figures on that split: for those, run without --folds."
)
SPEAKER_NORM = (
    "Features are normalised over all of each speaker's clips, in test too. These figures hold "
    "only where a speaker gives as many clips, with a like mix of labels."
)
FAR = 0.1
"""A balanced figure joins the headline if it has lost this share of the advantage over chance."""


def headline(findings: Findings) -> str:
    """The top system's figure, and what it was measured on."""
    results = findings.results
    sample, folds = results.sample, len(results.outcome.partitions)
    more = "".join(f", {name} {found}" for name, found in results.headline_figures().items())
    return (
        f"{results.top}{', which ranks first,' * (len(results.ranks) > 1)} has "
        f"{results.split} {results.metric.name} {results.final[results.top].score}{more}, "
        f"on {len(sample)} clips{f' of {sample.speaker_count} speakers' * results.has_speakers}"
        f"{f' over {folds} folds' * (folds > 1)}."
    )


def confounds(findings: Findings) -> list[str]:
    """The columns whose balancing leaves the top system far worse, the worst first."""
    results, sign = findings.results, findings.results.metric.sign
    score = results.final[results.top].score.value
    advantage, losses = sign * (score - results.chance), {}
    for column, groups in findings.groups.by_column.items():
        balanced = groups[BALANCED].scores[results.top]
        loss = sign * (score - balanced.value)
        # Weighting alone moves a small sample's figure, so a loss needs some further evidence.
        evident = findings.shortcuts.is_open(shortcut_name(column))
        evident |= score < balanced.low or score > balanced.high
        if groups[BALANCED].shows(results.top) and evident and loss >= FAR * advantage > 0:
            losses[column] = loss
    return sorted(losses, key=lambda column: -losses[column])


def warnings(findings: Findings) -> Iterator[str]:
    """What limits the conclusions, the gravest first."""
    results, outcome = findings.results, findings.results.outcome
    if outcome.corpus.synthetic:
        yield SYNTHETIC
    if outcome.pooled_test:
        yield POOLED
    yield from _confound_warnings(findings)
    yield from _shortcut_warning(findings)
    if outcome.speaker_norm:
        yield SPEAKER_NORM
    if findings.declined and findings.declined.share:
        yield findings.declined.sentence()
    if results.split == "dev":
        yield "Test labels are hidden, so dev alone is scored. Test predictions are written."
    elif hidden := len(results.tested) - len(results.sample):
        yield f"{hidden} test clips have hidden labels and are not scored."
    if not results.has_speakers:
        yield BY_CLIP
    yield from results.warnings()
    if results.sample.too_few:
        made = not (outcome.corpus.own_test or results.is_evaluation)
        advice = made and results.split == "test" and len(outcome.partitions) == 1
        yield results.metric.too_few_note(results.split, results.unit) + (
            f" With --folds all {results.unit} are tested." * advice
        )


def remarks(findings: Findings) -> Iterator[str]:
    """How to read the tables."""
    results, outcome = findings.results, findings.results.outcome
    metric, folds = results.metric, len(outcome.partitions)
    yield f"{metric.units} Brackets hold 95% intervals from a {metric.method} over {results.unit}."
    independent = results.sample.speaker_count if results.has_speakers else len(results.sample)
    if results.sample.groups.max() + 1 < independent:
        yield f"{results.unit.title()} that share a recording are resampled together."
    yield from results.remarks()
    if findings.declined and not findings.declined.share:
        yield findings.declined.sentence()
    if results.is_evaluation and findings.shortcuts.scores:
        yield (
            f"Shortcuts are cross-validated within this corpus, over {len(results.fits)} folds of "
            f"{results.unit}. They show what it gives away, and not what the model has learnt."
        )
    yield from _ranking_remarks(results)
    if any(system.tuned_on_dev for system in outcome.systems):
        yield "† marks a system that was tuned on dev, which flatters its plain dev figures."
    if folds > 1:
        yield f"Scores are pooled over {folds} folds." + (
            " Dev clips of one fold are test clips of another, which slightly flatters the "
            "top-ranked system."
        ) * (len(results.ranks) > 1)
    elif outcome.corpus.split_note and not results.is_evaluation:
        yield outcome.corpus.split_note
    yield from outcome.corpus.notes
    yield from outcome.notes


def _confound_warnings(findings: Findings) -> Iterator[str]:
    results, by_column = findings.results, findings.groups.by_column
    name, chance = results.metric.name, results.metric.scale.text(results.chance)
    for column in confounds(findings):
        yield (
            f"Confound: with {column} balanced, the {name} of {results.top} goes from "
            f"{results.final[results.top].score.text} to "
            f"{by_column[column][BALANCED].scores[results.top]}, where chance is {chance}."
        )
    for column, groups in by_column.items():
        gives_away = findings.shortcuts.is_open(shortcut_name(column))
        if gives_away and not groups[BALANCED].shows(results.top):
            yield (
                f"Confound: {column} cannot be balanced, since its levels and the labels overlap "
                "too little. Unless it restates the label, a system may be detecting it instead."
            )


def _shortcut_warning(findings: Findings) -> Iterator[str]:
    results, shortcuts = findings.results, findings.shortcuts
    if not (open_ := [name for name in shortcuts.scores if shortcuts.is_open(name)]):
        return
    name = max(open_, key=lambda name: results.metric.sign * shortcuts.scores[name].value)
    gain = shortcuts.gains[results.top]
    verdict = "A system may owe that much to it."
    if name == shortcuts.strongest and not gain.low > 0:
        verdict = f"{results.top} is not shown to do better: its gain is {gain}."
    if others := [other for other in open_ if other != name]:
        verdict += f" Also better than chance: {'; '.join(others)}."
    yield (
        f"Shortcut: {shortcuts.scores[name].text} {results.metric.name} can be had from {name} "
        f"alone, where chance is {results.metric.scale.text(results.chance)}. {verdict}"
    )


def _ranking_remarks(results: Results) -> Iterator[str]:
    if not results.crossfit:
        return
    figure = f"cross-fitted dev {results.metric.name}"
    subject = (
        f"Ranks follow the {figure}, for which" if len(results.ranks) > 1 else f"For the {figure},"
    )
    inexact = [system.name for system in results.outcome.systems if not system.exact_crossfit]
    if not inexact:
        yield f"{subject} nothing was tuned on the scored {results.unit}."
    else:
        yield (
            f"{subject} choices are made again without the scored {results.unit}. Not all could be "
            f"for {listed(inexact) if len(inexact) < 6 else f'{len(inexact)} systems'}, "
            "which may be flattered."
        )
    dev = results.scored[results.top].get("dev")
    if len(results.ranks) > 1 and results.split == "test" and dev and dev.sample.too_few:
        yield f"The dev split has too few {results.unit} for the ranks to be trusted."
