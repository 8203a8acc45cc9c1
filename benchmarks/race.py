"""One part of paraling beside its peers, on the same input."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass

from paraling import cli


@dataclass(frozen=True)
class Race:
    """``ours`` against the fastest of ``peers``."""

    part: str
    size: str
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]]


def take_one_core() -> None:
    """Confine this process and its children to one core. Call it before importing numpy."""
    cli.use_one_thread()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def seconds(side: Callable[[], object]) -> float:
    """The wall time of a call."""
    start = time.perf_counter()
    side()
    return time.perf_counter() - start
