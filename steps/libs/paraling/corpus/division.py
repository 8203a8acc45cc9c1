"""Making the splits that a corpus does not give."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from paraling import splits
from paraling.arrays import Array
from paraling.corpus import speakers
from paraling.corpus.facts import Facts
from paraling.corpus.listing import Listing
from paraling.errors import UserError
from paraling.io.audio import Source

SEED = 0
"""Fixed, so that every experiment on a corpus, under any seed, is scored on the same clips."""

THREE_WAYS = {"train": 0.6, "dev": 0.2, "test": 0.2}
TWO_WAYS = {"train": 0.75, "dev": 0.25}


def complete(listing: Listing, facts: Mapping[Source, Facts], speakers_known: bool) -> None:
    """Divide a corpus without splits three ways, or take a missing dev from train."""
    given = {row.split for row in listing.rows}
    if "dev" in given:
        return
    shares = THREE_WAYS if given == {""} else TWO_WAYS
    task = "train, dev and test splits" if shares is THREE_WAYS else "a dev split from train"
    # Without speakers, the corpus's own folds are the only boundaries to trust.
    unit = "speaker" if speakers_known else "fold"
    if not (speakers_known or any(row.fold for row in listing.rows)):
        raise UserError(
            f"The recipe must make {task}, but the corpus names no speakers, and splitting by "
            f"clip inflates results. {speakers.REMEDY}"
        )
    rows = sorted(
        (row for row in listing.rows if row.split != "test"),
        key=lambda row: (getattr(row, unit), row.stem, row.source.start, facts[row.source].digest),
    )
    labels = np.array([row.label for row in rows], dtype=object)
    units = inseparable(
        [getattr(row, unit) or i for i, row in enumerate(rows)],
        [i if facts[r.source].constant else facts[r.source].digest for i, r in enumerate(rows)],
    )
    part = splits.divide(labels, units, list(shares.values()), np.random.default_rng(SEED))
    part = _spread(splits.encode(labels), units, part, len(shares))
    if any(len(set(labels[part == k])) < 2 for k in range(len(shares))):
        counts = {label: len(set(units[labels == label])) for label in sorted(set(labels))}
        raise UserError(
            f"There are too few {unit}s to make {task} that share none. That needs at least "
            f"{len(shares)} for each class, and "
            + ", ".join(f"'{label}' has {count}" for label, count in counts.items())
            + f". Add {unit}s, or give a split column."
        )
    names = list(shares)
    for row, k in zip(rows, part, strict=True):
        row.split = names[k]
    listing.notes.append(
        f"The corpus gives no splits, so the recipe divided it by {unit}."
        if shares is THREE_WAYS
        else f"The corpus gives no dev split, so the recipe held out {unit}s for that."
    )


def _spread(labels: Array, units: Array, part: Array, parts: int) -> Array:
    """Move or swap speakers while that brings a class to a part without it, train before others.

    Dealing speakers one by one can leave such gaps where there are few of them.
    """
    holds = np.zeros((units.max() + 1, labels.max() + 1), np.int64)
    holds[units, labels] = 1
    home = np.zeros(len(holds), np.int64)
    home[units] = part
    smallest_first = np.argsort(np.bincount(units), kind="stable")

    def merit(counts: Array) -> tuple[int, ...]:
        classes = (counts > 0).sum(axis=1)
        return classes[0], classes.clip(max=2).sum(), classes.sum()

    def improve() -> bool:
        counts = np.array([holds[home == k].sum(axis=0) for k in range(parts)])
        now = merit(counts)
        for target, label in np.argwhere(counts == 0):
            kinds = {holds[u].tobytes(): u for u in smallest_first[::-1] if home[u] == target}
            for mover in smallest_first[holds[smallest_first, label] > 0]:
                for partner in (None, *kinds.values()):
                    change = holds[mover] - (0 if partner is None else holds[partner])
                    trial = counts.copy()
                    trial[target] += change
                    trial[home[mover]] -= change
                    if merit(trial) > now:
                        if partner is not None:
                            home[partner] = home[mover]
                        home[mover] = target
                        return True
        return False

    while improve():
        pass
    return home[units]


def inseparable(owners: Sequence[Hashable], digests: Sequence[Hashable]) -> Array:
    """A number for each clip, shared by a speaker's clips and by speakers with the same audio."""
    owner = splits.encode(owners)
    leader = list(range(len(owner)))

    def root(i: int) -> int:
        while leader[i] != i:
            leader[i] = leader[leader[i]]
            i = leader[i]
        return i

    first: dict[Hashable, int] = {}
    for who, digest in zip(owner.tolist(), digests, strict=True):
        leader[root(who)] = root(first.setdefault(digest, who))
    return splits.encode([root(who) for who in owner.tolist()])
