"""What makes a listed corpus unfit for an experiment. Each check yields its faults."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import TypeVar

from paraling.corpus.facts import Facts
from paraling.corpus.listing import Row
from paraling.io.audio import Source

MAX_CLASSES = 200

Key = TypeVar("Key", bound=Hashable)


def group(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    """Rows by a key, leaving out those for which it is empty."""
    groups = defaultdict(list)
    for row in rows:
        if value := key(row):
            groups[value].append(row)
    return dict(groups)


def rows_complete(rows: Sequence[Row]) -> Iterator[str]:
    """Every row gives what the others give, and stands once."""
    has_splits, has_folds = any(row.split for row in rows), any(row.fold for row in rows)
    test_labelled = any(row.label for row in rows if row.split == "test")
    for row in rows:
        if has_splits and not row.split:
            yield f"{row.origin} has no split. Put it in train, dev or test."
        if not row.label and row.split != "test":
            yield f"{row.origin} has no label. Give one: only test clips may go without."
        elif not row.label and test_labelled:
            yield f"{row.origin} has no label. Label all test clips, or none."
        if has_folds and row.label and not row.fold:
            yield f"{row.origin} has no fold. Fill it in, or remove the column."
    for same in group(rows, lambda row: row.source).values():
        if len(same) > 1 and not same[0].key:
            yield f"{same[0].name} is listed more than once: {_origins(same)}. Keep one."


def spelling(rows: Sequence[Row]) -> Iterator[str]:
    """No two labels, and no two speakers, differ only in case."""
    for role in ("label", "speaker"):
        variants = defaultdict(list)
        for value, users in group(rows, attrgetter(role)).items():
            variants[value.casefold()].append((value, users))
        for clash in variants.values():
            if len(clash) > 1:
                (usual, many), *rare = sorted(clash, key=lambda pair: (-len(pair[1]), pair[0]))
                for value, users in rare:
                    yield (
                        f"The {role} '{value}' ({_origins(users)}) differs only in case from "
                        f"'{usual}' (as in {many[0].origin}). Spell them alike, or rename one."
                    )


def classes(rows: Sequence[Row]) -> Iterator[str]:
    """There are classes to tell apart, and train has them all."""
    labelled = group(rows, lambda row: row.label)
    if len(labelled) > MAX_CLASSES:
        yield (
            f"There are {len(labelled)} classes, and the limit is {MAX_CLASSES}. Check that the "
            "label column holds classes, and not measurements or transcripts."
        )
    elif len(labelled) < 2:
        found = f"Every label is '{next(iter(labelled))}'" if labelled else "No clip has a label"
        yield f"{found}. Give clips of at least two classes."
    elif any(row.split for row in rows):
        trained = {row.label for row in rows if row.split == "train"}
        if not trained:
            yield "No clip is in train. Put some there, or remove the split column."
        for label, users in labelled.items():
            if trained and label not in trained:
                yield (
                    f"The label '{label}' is not in train: {_origins(users)}. Correct it, or give "
                    "train some clips of that class."
                )


def speakers_apart(rows: Sequence[Row]) -> Iterator[str]:
    """No speaker is in two splits or two folds."""
    for speaker, spoken in sorted(group(rows, lambda row: row.speaker).items()):
        for role in ("split", "fold"):
            if len(parts := group(spoken, attrgetter(role))) > 1:
                places = " and ".join(f"{part} ({parts[part][0].origin})" for part in sorted(parts))
                yield (
                    f"The speaker '{speaker}' is in more than one {role}: {places}. That inflates "
                    f"results. Keep each speaker in one, or give no {role}s and have them made."
                )


def copies(rows: Sequence[Row], facts: Mapping[Source, Facts]) -> list[list[Row]]:
    """Groups of clips with the same samples. Two silences are no copies of each other."""
    same = group(rows, lambda row: not facts[row.source].constant and facts[row.source].digest)
    return [
        twins
        for twins in same.values()
        if len(twins) > 1 and (twins[0].key or len({row.source for row in twins}) > 1)
    ]


def copies_apart(groups: Iterable[Sequence[Row]]) -> Iterator[str]:
    """No audio is in two splits or two folds."""
    for twins in groups:
        for role in ("split", "fold"):
            if len(group(twins, attrgetter(role))) > 1:
                names = " and ".join(f"{row.name} ({getattr(row, role)})" for row in twins)
                yield f"The same audio is in more than one {role}: {names}. Keep one of them."
                break


def _origins(rows: Sequence[Row]) -> str:
    """Where rows stand, with the name of their table said once."""
    numbers: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        table, found, number = row.origin.rpartition(", row ")
        numbers[table if found else row.origin] += [f", row {number}"] if found else []
    return "; ".join(place + "".join(listed) for place, listed in numbers.items())
