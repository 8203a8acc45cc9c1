"""Jobs as one array in a scheduler's queue.

The submitting command blocks until the whole array has left the queue, so nothing can hang on a
job that died. It is silent about one job's failure while others run, and can report success
although a pending job was cancelled. So the queue is watched too, and each job is judged alone.
Schedulers should be asked seldom, so the jobs' logs tell when it is worth asking.
"""

import logging
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from paraling.errors import UserError
from paraling.launch import conf, job, lag
from paraling.launch.group import ProcessGroup
from paraling.launch.launcher import Endings
from paraling.launch.request import Request

ACTIVE, SUCCEEDED, FAILED = "active", "succeeded", "failed"
DOOMED = "cancelled, or its node could not start it"
"""The state of a job that has failed and is still in the queue."""

_SECONDS_BETWEEN_LOOKS = (0.25, 5.0)
_SECONDS_BETWEEN_QUESTIONS = (2.0, 30.0)
_SECONDS_TO_ANSWER = 20.0
_PAUSES_TO_STOP = (0.25, 0.75, 1.5, 2.5)


class Scheduler(ABC):
    """One array, known to the scheduler by a name that no other has.

    Unlike an id, the name is there before the submission, so the array can always be cancelled.
    """

    number_variable: str
    """The environment variable in which a job finds its number."""

    def __init__(self, default_conf: Path) -> None:
        self.default_conf = default_conf
        self.name = f"paraling-{os.urandom(6).hex()}"

    @abstractmethod
    def array_flags(self, request: Request) -> list[str]:
        """Flags to submit the script on standard input as a named array, and to block."""

    @abstractmethod
    def cancel_command(self) -> list[str]:
        """Removes every job of the array, pending or running."""

    @abstractmethod
    def list_command(self) -> list[str]:
        """Prints what ``parse_listing`` reads."""

    @abstractmethod
    def parse_listing(self, listing: str) -> dict[int, str] | None:
        """Each known job's state: one of the four above, or another reason for failure."""

    def run(self, request: Request) -> Endings:
        command, request = conf.read(request, self.default_conf)
        if not shutil.which(command[0]):
            raise UserError(
                f"{command[0]} is not on the PATH. Run this on the cluster's submit host, "
                "or choose run.py in cmd.sh."
            )
        return self._submit(request, command + self.array_flags(request))

    def _submit(self, request: Request, command: list[str]) -> Endings:
        # The pause lets a submission that is on its way arrive before it is cancelled.
        last_act = f"kill 0; sleep 1; {shlex.join(self.cancel_command())}"
        with (
            tempfile.TemporaryFile() as script,
            tempfile.TemporaryFile() as output,
            ProcessGroup(last_act) as group,
        ):
            script.write(os.fsencode(job.script(request, self.number_variable)))
            script.seek(0)
            try:
                submitter = group.start(command, script, output)
                yield from self._watch(request, submitter, output)
            except BaseException:
                group.terminate()
                self._cancel()
                raise

    def _watch(
        self, request: Request, submitter: subprocess.Popen[bytes], output: IO[bytes]
    ) -> Endings:
        unfinished = set(request.jobs)
        accepted = False
        for any_logged in _times_to_ask(request, submitter):
            returned = submitter.poll() is not None
            states = self._states()
            # Slurm lists even some of the jobs that it refused, as failed.
            accepted |= any_logged or any(state != FAILED for state in (states or {}).values())
            if not returned and (states is None or not accepted):
                continue
            states = states or {}
            ended = [number for number in unfinished if states.get(number) != ACTIVE]
            vanished = "cancelled or killed, or its node cannot write the log"
            if submitter.returncode and not accepted:
                output.seek(0)
                vanished = " ".join(output.read().decode(errors="replace").split()) or vanished
            else:
                _await_endings([request.log(n) for n in ended if states.get(n) in (None, FAILED)])
            unfinished.difference_update(ended)
            yield {n: _failure(request.log(n), states.get(n), vanished) for n in ended}
            if not unfinished:
                return

    def _states(self) -> dict[int, str] | None:
        """None when the scheduler does not answer, which says nothing about the jobs."""
        listing = _ask(self.list_command())
        return None if listing is None else self.parse_listing(listing)

    def _cancel(self) -> None:
        for pause in _PAUSES_TO_STOP:
            _ask(self.cancel_command())
            time.sleep(pause)
            states = self._states()
            if states is not None and {ACTIVE, DOOMED}.isdisjoint(states.values()):
                return
        logging.getLogger(__name__).warning(
            "Some jobs may still be in the queue. To remove them: %s",
            shlex.join(self.cancel_command()),
        )


def _times_to_ask(request: Request, submitter: subprocess.Popen[bytes]) -> Iterator[bool]:
    """Sleep until it is time to ask the scheduler, and say whether any log has an ending yet.

    The pauses double. They start again from a short one when the array seems to be over: the
    submitter has returned, or the logs show one failure or all successes.
    """
    statuses: dict[int, int] = {}
    start = asked = time.monotonic()
    pause, longest_pause = _SECONDS_BETWEEN_QUESTIONS
    signs = (False, False)
    while True:
        # Short jobs get a quick answer, and long ones do not burden the file server.
        shortest, longest = _SECONDS_BETWEEN_LOOKS
        time.sleep(min(longest, shortest + (time.monotonic() - start) / 20))
        for number in set(request.jobs) - set(statuses):
            if (status := job.logged_status(request.log(number))) is not None:
                statuses[number] = status
        logs_say_over = any(statuses.values()) or len(statuses) == len(request.jobs)
        before, signs = signs, (logs_say_over, submitter.poll() is not None)
        if signs != before:
            pause = shortest
        if time.monotonic() - asked >= pause:
            yield bool(statuses)
            asked, pause = time.monotonic(), min(2 * pause, longest_pause)


def _await_endings(logs: list[Path]) -> None:
    """Give the last lines of jobs that have ended the time to arrive from their machines."""
    if logs:
        folders = {log.parent for log in logs}
        lag.wait_until(lambda: None not in map(job.logged_status, logs), folders)


def _failure(log: Path, state: str | None, vanished: str) -> str | None:
    """Why a job that is no longer active failed, if it did.

    The scheduler's word comes first. Where it has forgotten the job, only the log can vouch for it.
    """
    if state not in (None, FAILED):
        return None if state == SUCCEEDED else state
    status = job.logged_status(log)
    if status:
        return job.describe(status)
    return None if status == 0 and state is None else vanished


def _ask(command: list[str]) -> str | None:
    """What a scheduler's command prints, or None if it fails."""
    # A user's default filters, such as SQUEUE_PARTITION, would hide the array.
    env = {k: v for k, v in os.environ.items() if not k.startswith(("SQUEUE_", "SCANCEL_"))}
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            env=env,
            timeout=_SECONDS_TO_ANSWER,
            process_group=0,  # Out of the reach of a second Ctrl-C.
        ).stdout.decode(errors="replace")
    except (OSError, subprocess.SubprocessError):
        return None
