"""What a reader must know to trust the tables, in sentences that name no file or speaker."""

from collections.abc import Iterator

from paraling.report.bootstrap import FEWEST_IN_CLASS, FEWEST_SPEAKERS
from paraling.report.markup import Notes, percent
from paraling.report.results import Results

SYNTHETIC = "The corpus is SYNTHETIC. These figures say nothing about real recordings."
BY_CLIP = (
    "The corpus names no speakers, so intervals and tests resample clips and may be too narrow."
)
TOO_FEW = (
    "has too few speakers for its intervals and tests to be trusted: they need "
    f"{FEWEST_SPEAKERS} in all, and {FEWEST_IN_CLASS} in every class."
)


def warnings(results: Results) -> Iterator[str]:
    """What limits the conclusions."""
    outcome = results.outcome
    if outcome.corpus.synthetic:
        yield SYNTHETIC
    hidden = sum(len(test) for _, _, test in outcome.partitions) - len(results.clips)
    if results.split == "dev":
        yield "Test labels are hidden, so dev alone is scored. Test predictions are written."
    elif hidden:
        yield f"{hidden} test clips have hidden labels and are not scored."
    if not outcome.corpus.speakers_known:
        yield BY_CLIP
    splits = {split: s.clips for scored in results.scored.values() for split, s in scored.items()}
    for split, clips in splits.items():
        if missing := [f"'{c}'" for k, c in enumerate(outcome.classes) if k not in clips.present]:
            yield (
                f"The {split} split has no clip of {', '.join(missing)}, "
                "so its UAR is over the classes present."
            )
    for split in ("dev", "test"):
        if split in splits and splits[split].bootstrap.too_few:
            advice = " With --folds every speaker is tested." if split == "test" else ""
            yield f"The {split} split {TOO_FEW}{advice if len(outcome.partitions) == 1 else ''}"
    if open_ := {name: uar for name, uar in results.shortcuts.items() if uar.low > results.chance}:
        name = max(open_, key=lambda name: open_[name].value)
        yield (
            f"Shortcut: {percent(open_[name].value)} UAR can be had from {name} alone, where "
            f"chance is {percent(results.chance)}. A system may owe that much to it."
        )


def remarks(results: Results) -> Iterator[str]:
    """How to read the tables."""
    outcome = results.outcome
    unit = "speakers" if outcome.corpus.speakers_known else "clips"
    yield f"Figures are in percent. Brackets hold 95% intervals from a bootstrap over {unit}."
    yield (
        f"Ranks follow the cross-fitted dev UAR, for which nothing was tuned on the scored {unit}. "
        f"{results.top} ranks first."
    )
    if any(system.tuned_on_dev for system in outcome.systems):
        yield "† marks a system that was tuned on dev, which flatters its dev figures."
    if len(outcome.partitions) > 1:
        yield (
            f"Scores are pooled over {len(outcome.partitions)} folds. Dev clips of one fold are "
            "test clips of another, which slightly flatters the top-ranked system."
        )
    yield from outcome.corpus.notes
    yield from outcome.notes


def all_notes(results: Results) -> Notes:
    return Notes([*warnings(results), *remarks(results)])
