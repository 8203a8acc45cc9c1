"""What a system predicts: a class or a number. No other code asks which of the two it has."""

from collections.abc import Sequence

from paraling.arrays import State
from paraling.targets.base import Calibration, Target
from paraling.targets.classes import Classes
from paraling.targets.number import Number

__all__ = ["Calibration", "Classes", "Number", "Target", "named", "of_columns", "of_state"]


def named(kind: str, labels: Sequence[str] = ()) -> Target:
    """The target that ``--target`` calls ``kind``, with any classes in the order of ``labels``."""
    return Number() if kind == Number.kind else Classes(tuple(dict.fromkeys(labels)))


def of_columns(columns: Sequence[str]) -> Target:
    """The target whose outputs have these names."""
    return Number() if tuple(columns) == Number().columns else Classes(tuple(columns))


def of_state(state: State) -> type[Target]:
    """The kind of target that a system with this state was fitted on."""
    return Number if "radius" in state else Classes
