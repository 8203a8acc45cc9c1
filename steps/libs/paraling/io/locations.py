"""Where a recording lies: in a file, or at an offset in an archive, as ``wav.ark:17`` does."""

import os
import re
import stat

_ENTRY = re.compile(r"(.+):([0-9]{1,18})", re.DOTALL)


class AudioError(Exception):
    """What is wrong with some audio and how to mend it, worded to follow its name."""


def archive_entry(location: str) -> tuple[str, int] | None:
    """The archive and byte offset that a location names. A file of that very name comes first."""
    entry = _ENTRY.fullmatch(location)
    return (entry[1], int(entry[2])) if entry and not os.path.lexists(location) else None


def version(location: str) -> list[int] | None:
    """What tells a file from a later version of itself, or None if there is no file to read.

    That is its size, mtime and ctime. The last changes with the bytes even if mtime is put back,
    but only the first two are the same for a copy.
    """
    try:
        return require_version(location)
    except AudioError:
        return None


def require_version(location: str) -> list[int]:
    """What ``version`` gives, or else an error that says why there is none."""
    entry = archive_entry(location)
    try:
        status = os.stat(entry[0] if entry else location)  # noqa: PTH116 - a Path takes longer
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise AudioError("does not exist. Correct its name, or restore it") from None
    except OSError as error:
        raise AudioError(f"cannot be read: {error.strerror}. Check the path") from None
    if not stat.S_ISREG(status.st_mode):
        raise AudioError("is not a file. Name an audio file")
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
