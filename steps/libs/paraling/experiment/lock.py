"""One run at a time in a --dir."""

import fcntl
import logging

log = logging.getLogger(__name__)

LOCK = ".lock"


def wait_for(descriptor: int) -> None:
    """Lock an open file. The lock lasts until every process that holds the file has ended."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        log.info("Another run is using this --dir. Waiting for it to end.")
        fcntl.flock(descriptor, fcntl.LOCK_EX)
