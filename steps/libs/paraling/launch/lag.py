"""Waiting for what another machine wrote to show on this one.

An NFS client trusts what it last saw of a folder for up to a minute, so Kaldi's ``queue.pl`` waits
about that long before it calls a job lost.
"""

import contextlib
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

PATIENCE = 65.0
"""Seconds."""


def wait_until(condition: Callable[[], bool], folders: Iterable[Path]) -> bool:
    """Whether ``condition`` holds, or comes to hold once the files in ``folders`` have arrived."""
    folders = set(folders)
    deadline, pause = time.monotonic() + PATIENCE, 0.05
    while not condition():
        if time.monotonic() > deadline:
            return False
        for folder in folders:
            # Making a file in a folder has the client fetch its listing anew.
            with contextlib.suppress(OSError):
                tempfile.NamedTemporaryFile(dir=folder, prefix=".refresh-").close()
        time.sleep(pause)
        pause = min(2 * pause, 2.0)
    return True
