"""Audio of any common format, as 16 kHz mono."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """Where a clip's audio lies: in a file, or in the output of a command from a user's wav.scp.

    ``start`` and ``end`` are in seconds. An end of None is the end of the recording.
    """

    location: str
    is_command: bool = False
    start: float = 0.0
    end: float | None = None
