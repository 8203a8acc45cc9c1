"""Waiting for what another machine wrote to show on this one."""

import contextlib
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

REMOTE_SECONDS = 65.0
"""An NFS client trusts what it last saw for up to a minute. Kaldi's queue.pl waits as long."""

LOCAL_SECONDS = 5.0
"""For a disk of this machine, where only the other machine's last writes can be late."""

_LOCAL = ("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "tmpfs", "overlay")
_MOUNTS = Path("/proc/mounts")


def wait_until(condition: Callable[[], bool], folders: Iterable[Path]) -> bool:
    """Whether ``condition`` holds, or comes to hold once the files in ``folders`` have arrived."""
    folders = set(folders)
    patience = LOCAL_SECONDS if all(map(_is_local, folders)) else REMOTE_SECONDS
    deadline, pause = time.monotonic() + patience, 0.05
    while not condition():
        if time.monotonic() > deadline:
            return False
        for folder in folders:
            # Making a file in a folder has an NFS client fetch its listing anew.
            with contextlib.suppress(OSError):
                tempfile.NamedTemporaryFile(dir=folder, prefix=".refresh-").close()
        time.sleep(pause)
        pause = min(2 * pause, 1.0)
    return True


def _is_local(folder: Path) -> bool:
    lines = _MOUNTS.read_text(errors="replace").splitlines() if _MOUNTS.exists() else []
    kinds = {Path(mount): kind for _, mount, kind, *_ in map(str.split, lines)}
    real = folder.resolve()
    return next((kinds[place] for place in (real, *real.parents) if place in kinds), "") in _LOCAL
