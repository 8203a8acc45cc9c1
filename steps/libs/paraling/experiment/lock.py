"""One run at a time in a --dir.

That takes flock. Where a file system lacks it, as Lustre may, a run makes a claim instead: a file
that it keeps touching. A claim that nobody touches was left by a machine that failed.
"""

import errno
import fcntl
import logging
import os
import secrets
import subprocess
import time
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)

LOCK = ".lock"

ABANDONED_SECONDS = 90.0

_WAITING = "Another run is using this --dir. Waiting for it to end."
_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)

# The processes that inherited an open file share its position, and /proc shows that.
_KEEPER = """
descriptor=$1 position=$2 claim=$3
while grep -qs "^pos:.$position$" /proc/[0-9]*/fdinfo/"$descriptor"; do
  touch -c "$claim"
  sleep 1
done
rm -f "$claim"
"""


def wait_for(descriptor: int) -> None:
    """Lock an open file. The lock lasts until every process that holds the file has ended."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        log.info(_WAITING)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
        claim = Path(f"{Path(f'/proc/self/fd/{descriptor}').readlink()}.claim")
        if not _make(claim):
            log.info(_WAITING)
            _wait_to_make(claim)
        _keep(claim, descriptor)


def _make(claim: Path) -> bool:
    with suppress(FileExistsError):
        claim.touch(exist_ok=False)
        return True
    return False


def _wait_to_make(claim: Path) -> None:
    # The machines' clocks may differ, so it only counts whether the date changes.
    seen, since = None, time.monotonic()
    while not _make(claim):
        time.sleep(0.5)
        with suppress(FileNotFoundError, FileExistsError), claim.open("rb") as opened:
            touched = os.fstat(opened.fileno()).st_mtime_ns
            if touched != seen:
                seen, since = touched, time.monotonic()
            elif time.monotonic() - since > ABANDONED_SECONDS:
                # Of all the runs that wait, only one can make this folder and remove the claim.
                Path(f"{claim}.abandoned-{touched}").mkdir()
                claim.unlink()


def _keep(claim: Path, descriptor: int) -> None:
    """Start a shell that touches the claim while any process holds the file, then removes it."""
    position = os.lseek(descriptor, 1 + secrets.randbits(30), os.SEEK_SET)
    subprocess.run(
        ["/bin/sh", "-c", f"({_KEEPER}) &", "sh", str(descriptor), str(position), claim],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        check=True,
    )
