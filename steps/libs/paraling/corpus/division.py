"""Making the splits that a corpus does not give."""

from collections.abc import Mapping, Sequence

import numpy as np

from paraling import splits, targets
from paraling.corpus import groups, speakers
from paraling.corpus.facts import Facts
from paraling.corpus.labels import KINDS
from paraling.corpus.listing import Row, rows_by
from paraling.errors import UserError
from paraling.io.audio import Source

SEED = 0
"""Fixed, so that every experiment on a corpus, under any seed, is scored on the same clips."""

THREE_WAYS = {"train": 0.6, "dev": 0.2, "test": 0.2}
TWO_WAYS = {"train": 0.75, "dev": 0.25}


def complete(
    rows: Sequence[Row],
    facts: Mapping[Source, Facts],
    ties: Sequence[groups.Tie],
    kind: str,
    speakers_known: bool,
) -> str:
    """Divide a corpus without splits three ways, or take a missing dev from train.

    No tie is cut, and the parts are stratified for the ``kind`` of target.
    The result is a note on what was done, and empty if nothing was.
    """
    given = {row.split for row in rows}
    if "dev" in given:
        return ""
    shares = THREE_WAYS if given == {""} else TWO_WAYS
    task = "train, dev and test splits" if shares is THREE_WAYS else "a dev split from train"
    pool = [row for row in rows if row.split != "test"]
    if speakers_known:
        recordings = groups.recordings([row for row in pool if not row.speaker])
        unit = "speaker" if pool[0].speaker else "recording" if recordings else "clip"
        ties = [*ties, *recordings]
    elif folds := rows_by(pool, lambda row: row.fold):
        # Without speakers, the corpus's own folds are the only boundaries to trust.
        unit, ties = "fold", [*ties, *folds.values()]
    else:
        raise UserError(
            f"The recipe must make {task}, but the corpus names no speakers, and splitting by "
            f"clip inflates results. {speakers.REMEDY}"
        )

    def place(row: Row) -> tuple[str, str, float, str]:
        """An order that depends neither on that of the table nor on the names of classes."""
        owner = row.speaker if speakers_known else row.fold
        return owner, row.stem, row.source.start, facts[row.source].digest

    pool.sort(key=place)
    labels = [row.label for row in pool]
    group = groups.connect(pool, ties)
    rng = np.random.default_rng(SEED)
    target = targets.named(kind, labels)
    strata = target.strata(target.encode(labels))
    part = splits.divide(strata, group, list(shares.values()), rng)
    if any(len({labels[i] for i in np.flatnonzero(part == k)}) < 2 for k in range(len(shares))):
        tied = len(np.unique(group)) < len(rows_by(pool, lambda row: row.speaker))
        raise UserError(
            f"There are too few {unit}s to make {task} that share none. "
            f"{KINDS[kind].shortage(labels, group, len(shares))}. "
            + ("Speakers who share some audio count as one. " if tied else "")
            + f"Add {unit}s, or give a split column."
        )
    names = list(shares)
    for row, k in zip(pool, part, strict=True):
        row.split = names[k]
    if shares is THREE_WAYS:
        return f"The corpus gives no splits, so the recipe divided it by {unit}."
    return f"The corpus gives no dev split, so the recipe held out {unit}s for that."
