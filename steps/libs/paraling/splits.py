"""Speaker-disjoint, class-stratified division of clips, for outer and inner splits alike."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paraling.arrays import Array

MOST_PARTS_TO_MEND = 10
"""Many small parts lack classes whatever is done, and searching them all would take minutes."""


def encode(names: Sequence[object] | Array) -> Array:
    """Number names in order of first appearance, so that renaming them changes nothing."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], dtype=np.int64)


def divide(
    labels: Array, speakers: Array, shares: Sequence[float], rng: np.random.Generator
) -> Array:
    """The part, as an index into ``shares``, of each clip. No speaker is in two parts.

    Every part gets every class where the speakers allow it, and none is empty while there are as
    many speakers as parts. For a target that is a number, the classes are its strata.
    """
    labels, speakers = encode(labels), encode(speakers)
    clips = np.zeros((speakers.max() + 1, labels.max() + 1))
    np.add.at(clips, (speakers, labels), 1.0)
    part_of = _deal(clips / clips.sum(axis=0), shares, rng)
    if len(shares) <= MOST_PARTS_TO_MEND:
        while _fill_a_gap(clips, part_of, len(shares)):
            pass
    return part_of[speakers]


def _deal(holdings: Array, shares: Sequence[float], rng: np.random.Generator) -> Array:
    """The part of each speaker, given the fraction of each class that they hold.

    ``holdings`` is (speakers, classes). Those who hold most of some class are dealt first, while
    the others can still even things out.
    """
    order = rng.permutation(len(holdings))
    order = order[np.argsort(-holdings[order].max(axis=1), kind="stable")]
    wanted = np.asarray(shares, dtype=float) / sum(shares)
    held = np.zeros((len(shares), holdings.shape[1]))
    part_of = np.empty(len(holdings), dtype=np.int64)
    for speaker in order:
        holding = holdings[speaker]
        classes_gained = ((held == 0) & (holding > 0)).sum(axis=1)
        preferences = (
            held.any(axis=1),  # an empty part,
            -classes_gained,  # then one that lacks the speaker's classes,
            held / wanted[:, None] @ holding,  # then the furthest from its share of those,
            held.sum(axis=1),  # then the one that holds least,
            -wanted,  # and then the largest.
        )
        part_of[speaker] = np.lexsort(preferences[::-1])[0]
        held[part_of[speaker]] += holding
    return part_of


def _fill_a_gap(clips: Array, part_of: Array, parts: int) -> bool:
    """Move a speaker, or swap two, to bring a class to a part without it. Say if that was done.

    Dealing can leave such gaps where speakers are few. ``clips`` is (speakers, classes).
    """
    has_class = (clips > 0).astype(np.int64)
    smallest_first = np.argsort(clips.sum(axis=1), kind="stable")
    counts = np.array([has_class[part_of == k].sum(axis=0) for k in range(parts)])
    coverage = _coverage(counts)
    for part, label in np.argwhere(counts == 0):
        # Of speakers with the same classes, only the one with the fewest clips need be tried.
        members = (speaker for speaker in smallest_first[::-1] if part_of[speaker] == part)
        partners = {has_class[speaker].tobytes(): speaker for speaker in members}.values()
        movers = smallest_first[has_class[smallest_first, label] > 0]
        for mover, partner in itertools.product(movers, (None, *partners)):
            change = has_class[mover] - (0 if partner is None else has_class[partner])
            after = counts.copy()
            after[part] += change
            after[part_of[mover]] -= change
            if _coverage(after) > coverage:
                if partner is not None:
                    part_of[partner] = part_of[mover]
                part_of[mover] = part
                return True
    return False


class _Coverage(NamedTuple):
    """How well parts cover the classes, with the aim that matters most first."""

    parts_in_use: int
    classes_in_first: int
    classes_up_to_two: int
    classes_in_all: int


def _coverage(counts: Array) -> _Coverage:
    """``counts`` is (parts, classes). The first part is train, and the others need two classes."""
    classes = (counts > 0).sum(axis=1)
    return _Coverage((classes > 0).sum(), classes[0], classes.clip(max=2).sum(), classes.sum())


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
