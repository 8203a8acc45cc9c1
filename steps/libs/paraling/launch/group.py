"""Child processes that cannot outlive the launcher, however it dies."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from typing import IO, Self

_SECONDS_TO_STOP = 2.0


class ProcessGroup:
    """A process group, led by a shell that kills it if the launcher disappears.

    The shell reads a pipe that only the launcher holds open. It is outside the launcher's own
    group, so it survives a SIGKILL sent to that. ``last_act`` is shell code that it runs first.
    """

    def __init__(self, last_act: str = ":") -> None:
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", f"trap '' TERM HUP; read -r _; {last_act}; kill -s KILL 0"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        self._members: list[subprocess.Popen[bytes]] = []

    def start(
        self, command: Sequence[str], stdin: IO[bytes] | None = None, out: IO[bytes] | None = None
    ) -> subprocess.Popen[bytes]:
        member = subprocess.Popen(
            command, stdin=stdin, stdout=out, stderr=out, process_group=self._leader.pid
        )
        self._members = [*(other for other in self._members if other.returncode is None), member]
        return member

    def terminate(self) -> None:
        """Ask the members to stop, and give them a moment to."""
        self._send(signal.SIGTERM)
        deadline = time.monotonic() + _SECONDS_TO_STOP
        with contextlib.suppress(subprocess.TimeoutExpired):
            for member in self._members:
                member.wait(deadline - time.monotonic())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.terminate()
        self._send(signal.SIGKILL)
        self._leader.communicate()

    def _send(self, number: signal.Signals) -> None:
        # Signalling a group that holds only zombies is an error on macOS.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader.pid, number)
