"""Child processes that cannot outlive the launcher, however it dies."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Sequence
from typing import IO, Self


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

    def start(
        self, command: Sequence[str], stdin: IO[bytes] | None = None, out: IO[bytes] | None = None
    ) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command, stdin=stdin, stdout=out, stderr=out, process_group=self._leader.pid
        )

    def send(self, number: signal.Signals) -> None:
        # Signalling a group that holds only zombies is an error on macOS.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader.pid, number)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.send(signal.SIGKILL)
        self._leader.communicate()
