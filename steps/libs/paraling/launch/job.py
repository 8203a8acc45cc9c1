"""One job, the same under every launcher: the script that runs it and the log that it leaves."""

import os
import re
import shlex
import time
from pathlib import Path

from paraling.launch.request import Request

# Kaldi's recipes write pipelines as `a \| b \> c`. Any other argument is text.
_OPERATORS = frozenset({"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>>", "2>&1"})
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# Grid Engine resets or drops these even when it is told to pass on the whole environment.
_SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH")

_SCRIPT = """\
#!/bin/bash
paraling_job=${number}
cd {folder} && exec >>{log} 2>&1 </dev/null || exit 1
export {exports}
echo "# Started on $HOSTNAME at $(date)"
SECONDS=0
finish() {{
  # A scheduler without cgroups loses track of orphans. They are still in this script's group.
  trap '' TERM
  kill -- -$$ 2>/dev/null
  printf '\\n# Ended with status %d after %d s at %s\\n' "$1" "$SECONDS" "$(date)"
  # Grid Engine reads 99 as "run me again" and 100 as "keep me in the queue".
  exit $(($1 == 99 || $1 == 100 ? 1 : $1))
}}
trap 'finish 143' TERM
set -o pipefail
( {command} )
finish $?
"""
_ENDING = re.compile(rb"^# Ended with status (\d+) after ", re.MULTILINE)
_TAIL_BYTES = 1 << 14


def script(request: Request, number: str) -> str:
    """A bash script that runs the job whose number is in the shell variable ``number``."""

    def numbered(word: str) -> str:
        pieces = request.around_variable(word)
        return "${paraling_job}".join(piece and _quote(piece) for piece in pieces) or "''"

    exports = dict.fromkeys(_THREAD_LIMITS, str(request.threads))
    exports |= {name: os.environ[name] for name in _SEARCH_PATHS if name in os.environ}
    return _SCRIPT.format(
        number=number,
        folder=_quote(str(Path.cwd())),
        log=numbered(request.log_pattern),
        exports=" ".join(f"{name}={_quote(value)}" for name, value in exports.items()),
        command=" ".join(w if w in _OPERATORS else numbered(w) for w in request.command),
    )


def begin_logs(request: Request) -> None:
    """Start each log with its command, so that no earlier attempt's ending is left to be read."""
    for job in request.jobs:
        log = request.log(job)
        log.parent.mkdir(parents=True, exist_ok=True)
        if log.is_file() and not log.is_symlink():
            log.unlink()  # A job of the earlier attempt may still hold it open.
        words = (w if w in _OPERATORS else _quote(request.fill(w, job)) for w in request.command)
        log.write_bytes(os.fsencode(f"# {' '.join(words)}\n"))


def logged_status(log: Path) -> int | None:
    """The exit status that a job wrote in its log, or None if it did not get that far."""
    if not log.is_file():
        return None
    with log.open("rb") as stream:
        stream.seek(max(0, os.fstat(stream.fileno()).st_size - _TAIL_BYTES))
        endings = _ENDING.findall(stream.read())
    return int(endings[-1]) if endings else None


def end_log(log: Path, reason: str) -> None:
    """Add why a job ended, unless its log says so already."""
    status = logged_status(log)
    if status is None or describe(status) != reason:
        with log.open("a", encoding="utf-8") as stream:
            stream.write(f"# Ended at {time.ctime()}: {reason}\n")


def describe(status: int) -> str:
    """An exit status in words. Shells add 128 to a signal's number, and Python negates it."""
    if status in (-9, 137):
        return "killed, perhaps for lack of memory"
    if status < 0 or 128 < status < 160:
        return f"killed by signal {abs(status) % 128}"
    return "command not found" if status == 127 else f"exit status {status}"


def _quote(text: str) -> str:
    """Quote for bash on one line: schedulers take options from a script's lines."""
    if text.isprintable():
        return shlex.quote(text)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(text)) + "'"
