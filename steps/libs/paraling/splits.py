"""Speaker-disjoint, class-stratified division of clips, for outer and inner splits alike."""

from collections.abc import Sequence

import numpy as np

from paraling.arrays import Array


def encode(names: Sequence[object] | Array) -> Array:
    """Number names in order of first appearance, so that renaming them changes nothing."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], dtype=np.int64)


def divide(
    labels: Array, speakers: Array, shares: Sequence[float], rng: np.random.Generator
) -> Array:
    """The part, as an index into ``shares``, of each clip.

    Speakers are dealt whole, those who hold most of some class first, each to the part that is
    furthest from its share of that speaker's classes. So every part gets every class where the
    speakers allow it, and none is empty while there are as many speakers as parts.
    """
    labels, speakers = encode(labels), encode(speakers)
    holdings = np.zeros((speakers.max() + 1, labels.max() + 1))
    np.add.at(holdings, (speakers, labels), 1.0)
    holdings /= holdings.sum(axis=0)
    order = rng.permutation(len(holdings))
    order = order[np.argsort(-holdings[order].max(axis=1), kind="stable")]

    wanted = np.asarray(shares, dtype=float)[:, None] / sum(shares)
    held = np.zeros((len(shares), holdings.shape[1]))
    part_of = np.empty(len(holdings), dtype=np.int64)
    for speaker in order:
        holding = holdings[speaker]
        gains = (held == 0) @ (holding > 0).astype(float)
        fullness = held / wanted @ holding
        ranking = np.lexsort((-wanted[:, 0], held.sum(axis=1), fullness, -gains, held.any(axis=1)))
        part_of[speaker] = ranking[0]
        held[ranking[0]] += holding
    part = part_of[speakers]
    # Many small parts lack classes whatever is done, and searching them all would take minutes.
    return _spread(labels, speakers, part, len(shares)) if len(shares) <= 10 else part


def _spread(labels: Array, speakers: Array, part: Array, parts: int) -> Array:
    """Move or swap speakers while that brings a class to a part without it, the first above all.

    Dealing speakers one by one can leave such gaps where there are few of them.
    """
    holds = np.zeros((speakers.max() + 1, labels.max() + 1), np.int64)
    holds[speakers, labels] = 1
    home = np.zeros(len(holds), np.int64)
    home[speakers] = part
    smallest_first = np.argsort(np.bincount(speakers), kind="stable")

    def merit(counts: Array) -> tuple[int, ...]:
        classes = (counts > 0).sum(axis=1)
        return (classes > 0).sum(), classes[0], classes.clip(max=2).sum(), classes.sum()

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
    return home[speakers]


def inner_folds(
    labels: Array, speakers: Array, most: int, rng: np.random.Generator
) -> list[tuple[Array, Array]]:
    """Up to ``most`` pairs of indices, to fit on and to hold out, that hold each clip out once.

    Every class stays on the fitting side of every pair. Where the speakers are too few for that,
    the list is empty.
    """
    count = min(most, len(np.unique(speakers)))
    if count < 2:
        return []
    fold = divide(labels, speakers, [1.0] * count, rng)
    pairs = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(count)]
    classes = len(np.unique(labels))
    return pairs if all(len(np.unique(labels[fit])) == classes for fit, _ in pairs) else []
