"""What every launcher does around its own way of running jobs."""

import contextlib
import signal
import sys
from collections.abc import Callable, Generator

from paraling.errors import UserError
from paraling.launch import job
from paraling.launch.request import Request, parse

Endings = Generator[dict[int, str | None], None, None]
"""Batches of jobs as they end, each with why it failed or None. Closing it stops the rest."""


class _Interrupted(BaseException):
    """A signal asked the launcher to stop."""


def main(usage: str | None, run: Callable[[Request], Endings]) -> None:
    """Run the jobs of the command line, and fail as soon as one does."""
    if sys.argv[1:2] in (["-h"], ["--help"]):
        print(usage)
        return
    request = parse(sys.argv[1:])
    try:
        _on_signals(_interrupt)
        failures = _supervise(request, run(request))
    except _Interrupted as interruption:
        # A calling shell stops its own script only if the child died of the signal.
        signal.signal(interruption.args[0], signal.SIG_DFL)
        signal.raise_signal(interruption.args[0])
        raise
    if failures:
        first = min(failures)
        raise UserError(
            f"{len(failures)} of {len(request.jobs)} jobs failed ({failures[first]}); "
            f"see {request.log(first)}"
        )


def _supervise(request: Request, endings: Endings) -> dict[int, str]:
    """The first jobs to fail, with the reasons. Every log is left with an ending."""
    job.begin_logs(request)
    unfinished = set(request.jobs)
    failures: dict[int, str] = {}
    try:
        for batch in endings:
            unfinished -= {number for number, reason in batch.items() if not reason}
            if failures := {number: reason for number, reason in batch.items() if reason}:
                break
    finally:
        _on_signals(_carry_on)
        endings.close()
        for number in unfinished:
            # A full disk must not hide the failure that it caused.
            with contextlib.suppress(OSError):
                job.end_log(request.log(number), failures.get(number, "stopped by the launcher"))
    return failures


def _on_signals(handler: Callable[[int, object], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, SIGHUP is ignored and must stay so.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


def _interrupt(number: int, _frame: object) -> None:
    _on_signals(_carry_on)
    raise _Interrupted(number)


def _carry_on(_number: int, _frame: object) -> None:
    """Once the jobs are being stopped, another signal must not cut that short."""
