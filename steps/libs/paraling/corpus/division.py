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
    listing.split_note = (
        f"The corpus gives no splits, so the recipe divided it by {unit}."
        if shares is THREE_WAYS
        else f"The corpus gives no dev split, so the recipe held out {unit}s for that."
    )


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
