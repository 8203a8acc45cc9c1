"""The labels of a listed corpus: renaming them, and what they must be as classes or as numbers."""

import statistics
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from paraling.arrays import Array
from paraling.corpus import checks, numerals
from paraling.corpus.listing import HIDDEN, Listing, Row, known, origins, rows_by, tidy
from paraling.errors import UserError, nearest

MAX_CLASSES = 200

MAX_NUMBERED_CLASSES = 10
"""Labels with more distinct numbers than this may well be measurements."""


class ClassLabels:
    """Labels that name classes."""

    def read(self, rows: Sequence[Row]) -> Iterator[str]:
        """The faults in how the labels are written."""
        return checks.spelling(rows, "label")

    def untrainable(self, rows: Sequence[Row]) -> Iterator[str]:
        """There are classes to tell apart, and train has them all."""
        labelled = rows_by(rows, lambda row: row.label)
        trained = {row.label for row in rows if row.split == "train"}
        if len(labelled) > MAX_CLASSES:
            yield (
                f"There are {len(labelled)} classes, and the limit is {MAX_CLASSES}. Check that "
                "the labels are classes, and not measurements or transcripts."
            )
        elif len(labelled) < 2:
            found = f"Every label is '{min(labelled)}'" if labelled else "No clip has a label"
            yield f"{found}. Give clips of at least two classes."
        elif trained:
            for label in (label for label in labelled if label not in trained):
                yield (
                    f"The label '{label}' is not in train: {origins(labelled[label])}. Correct "
                    "it, or give train some clips of that class."
                )

    def shortage(self, labels: Sequence[str], groups: Array, parts: int) -> str:
        """What is lacking, where the groups of clips cannot fill so many parts."""
        counts = Counter(label for label, _ in set(zip(labels, groups.tolist(), strict=True)))
        short = (f"'{label}' has {n}" for label, n in sorted(counts.items()) if n < parts)
        return f"That needs at least {parts} for each class, and {', '.join(short)}"

    def describe(self, labels: Sequence[str], everywhere: Sequence[str]) -> str:
        """The labels of one split, for the summary."""
        counts, classes = Counter(labels), sorted(set(everywhere))
        text = ", ".join(f"{label} {counts[label]}" for label in classes)
        if absent := [label for label in classes if label not in counts]:
            text += f"\n        It lacks {', '.join(absent)}: its UAR covers the other classes."
        return text


class NumberLabels:
    """Labels that are measurements or ratings. The methods are those of ``ClassLabels``."""

    def read(self, rows: Sequence[Row]) -> Iterator[str]:
        """Write each label as ``float`` reads it, and yield the faults of those that are none."""
        labelled = rows_by(rows, lambda row: row.label)
        decimal_comma = numerals.has_decimal_commas(labelled)
        for label, users in labelled.items():
            try:
                value = numerals.number(label, decimal_comma)
            except ValueError as error:
                yield f"{origins(users)}: {error} Correct it, or leave it out with --map 'LABEL='."
                continue
            for row in users:
                row.label = repr(value + 0.0).removesuffix(".0")

    def untrainable(self, rows: Sequence[Row]) -> Iterator[str]:
        trained = {row.label for row in rows if row.split in ("", "train")} - {""}
        if len(trained) == 1:
            yield f"Every label to train on is {min(trained)}. Give clips of different values."

    def shortage(self, labels: Sequence[str], groups: Array, parts: int) -> str:
        return f"Each needs two different values, and there are {len(np.unique(groups))} in all"

    def describe(self, labels: Sequence[str], everywhere: Sequence[str]) -> str:
        values = [float(label) for label in labels]
        mean, spread = statistics.fmean(values), statistics.pstdev(values)
        return f"from {min(values):g} to {max(values):g}, mean {mean:.4g}, SD {spread:.3g}"


KINDS: dict[str, ClassLabels | NumberLabels] = {"class": ClassLabels(), "number": NumberLabels()}
"""How stage 0 reads, checks and describes the labels of each kind of target."""


def refuse_if_ambiguous(rows: Sequence[Row]) -> None:
    """Labels that come without ``--target`` are classes, unless they look like measurements."""
    numbers = list(filter(numerals.is_number, dict.fromkeys(row.label for row in rows)))
    if len(numbers) > MAX_NUMBERED_CLASSES:
        raise UserError(
            f"The labels hold {len(numbers)} different numbers, such as {numbers[0]} and "
            f"{numbers[1]}. Add --target number if they are measurements or ratings, or "
            "--target class if they stand for classes."
        )


def rename(listing: Listing, renamed: Mapping[str, str]) -> None:
    """Apply ``--map``. The old label ``?`` stands for clips that have none."""
    if not renamed:
        return
    new = {tidy(old): label for old, label in renamed.items()}
    present = {row.label or HIDDEN for row in listing.rows}
    if not listing.faults and (unknown := [old for old in new if old not in present]):
        raise UserError(
            f"--map: no clip has the label '{unknown[0]}'. {nearest(unknown[0], present)}"
        )
    kept = [row for row in listing.rows if new.get(row.label or HIDDEN) != ""]
    if not kept and not listing.faults:
        raise UserError(
            "--map leaves out every clip. Give some label a new name that is not empty."
        )
    for row in kept:
        row.label = known(new.get(row.label or HIDDEN, row.label))
    if changes := [f"{old} as {label}" for old, label in new.items() if label]:
        listing.notes.append(f"--map renamed labels: {', '.join(changes)}.")
    if dropped := len(listing.rows) - len(kept):
        listing.notes.append(f"Clips that --map left out: {dropped}.")
    listing.rows = kept
    order = (known(new.get(label, label)) for label in listing.class_order)
    listing.class_order = tuple(dict.fromkeys(filter(None, order)))
    listing.challenge = None  # Its published figures are for its own classes.
