"""One part of paraling beside its peers, on the same input."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Race:
    """``ours`` should be ``target`` times as fast as the fastest of ``peers``.

    A peer that would take hours does only ``peer_share`` of the work, and its time is scaled up.
    """

    part: str
    size: str
    target: float
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]]
    peer_share: float = 1.0
