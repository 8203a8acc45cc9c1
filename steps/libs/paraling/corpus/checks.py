"""What makes a listed corpus unfit for an experiment. Each check yields its faults."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from paraling.corpus.listing import Row, origins, rows_by

_BOUNDARIES = ("split", "fold")


def rows_complete(rows: Sequence[Row]) -> Iterator[str]:
    """Every row gives what the others give."""
    has_splits, has_folds = any(row.split for row in rows), any(row.fold for row in rows)
    test_labelled = any(row.label for row in rows if row.split == "test")
    if has_splits and not any(row.split == "train" for row in rows):
        yield "No clip is in train. Put some there, or remove the split column."
    for row in rows:
        if has_splits and not row.split:
            yield f"{row.origin} has no split. Put it in train, dev or test."
        if not row.label and row.split != "test":
            yield f"{row.origin} has no label. Give one, or leave such clips out with --map '?='."
        elif not row.label and test_labelled:
            yield f"{row.origin} has no label. Label all test clips, or none."
        if has_folds and row.label and not row.fold:
            yield f"{row.origin} has no fold. Fill it in, or remove the column."


def listed_once(rows: Sequence[Row]) -> Iterator[str]:
    for same in rows_by(rows, lambda row: row.source).values():
        if len(same) > 1 and not same[0].key:
            yield f"{same[0].name} is listed more than once: {origins(same)}. Keep one."


def spelling(rows: Sequence[Row], role: str) -> Iterator[str]:
    """No two labels, speakers or folds differ only in case or in zeros, as 3, 003 and 3.0 do."""
    variants = defaultdict(list)
    for value, users in rows_by(rows, attrgetter(role)).items():
        variants[_essence(value)].append((value, users))
    for clash in variants.values():
        (usual, many), *rare = sorted(clash, key=lambda pair: (-len(pair[1]), pair[0]))
        for value, users in rare:
            respect = "case" if value.casefold() == usual.casefold() else "how it is typed"
            yield (
                f"The {role} '{value}' ({origins(users)}) differs only in {respect} from "
                f"'{usual}' (as in {many[0].origin}). Spell them alike, or rename one."
            )


def speakers_apart(rows: Sequence[Row]) -> Iterator[str]:
    """No speaker is in two splits or two folds."""
    for speaker, spoken in sorted(rows_by(rows, lambda row: row.speaker).items()):
        for role in _BOUNDARIES:
            if len(parts := rows_by(spoken, attrgetter(role))) > 1:
                places = " and ".join(f"{part} ({parts[part][0].origin})" for part in sorted(parts))
                yield (
                    f"The speaker '{speaker}' is in more than one {role}: {places}. That inflates "
                    f"results. Keep each speaker in one, or give no {role}s and have them made."
                )


def copies_apart(copies: Iterable[Sequence[Row]]) -> Iterator[str]:
    """No audio is in two splits or two folds."""
    for role, names in _parted(copies):
        yield f"The same audio is in more than one {role}: {names}. Keep one of them."


def overlaps_apart(overlaps: Iterable[Sequence[Row]]) -> Iterator[str]:
    """No stretch of a recording is in two splits or two folds."""
    for role, names in _parted(overlaps):
        yield (
            f"Segments that overlap are in more than one {role}: {names}. That inflates results. "
            f"Keep them in one, or give no {role}s and have them made."
        )


def _parted(sets: Iterable[Sequence[Row]]) -> Iterator[tuple[str, str]]:
    """For each set of clips that a split or fold divides: which of the two, and the clips."""
    for rows in sets:
        for role in _BOUNDARIES:
            if len(rows_by(rows, attrgetter(role))) > 1:
                yield role, " and ".join(f"{row.name} ({getattr(row, role)})" for row in rows)
                break


def _essence(value: str) -> str:
    """One spelling, whatever the case, the width of characters, and the zeros that pad a number."""
    value = unicodedata.normalize("NFKC", value).casefold()
    if not (match := re.fullmatch(r"(\D*?)(\d+)(?:[.,](\d*))?", value)):
        return value
    prefix, whole, fraction = match.groups("")
    return f"{prefix.removeprefix('+')}{whole.lstrip('0')}.{fraction.rstrip('0')}"
