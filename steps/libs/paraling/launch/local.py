"""Jobs as processes of this machine."""

import os
import subprocess
import time

from paraling.launch import job
from paraling.launch.group import ProcessGroup
from paraling.launch.launcher import Endings
from paraling.launch.request import STANDARD_OPTIONS, Request

_POLL_SECONDS = 0.01


def run(request: Request) -> Endings:
    """Run as many jobs at once as the cores and ``--max-jobs-run`` allow."""
    request.allow_only(STANDARD_OPTIONS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    slots = max(1, (cores or 1) // request.threads)
    return _run_in_slots(request, min(slots, request.most_at_once))


def _run_in_slots(request: Request, slots: int) -> Endings:
    command = ["bash", "-c", job.script(request, "1"), "bash"]
    waiting = list(reversed(request.jobs))
    running: dict[int, subprocess.Popen[bytes]] = {}
    with ProcessGroup() as group:
        while waiting or running:
            while waiting and len(running) < slots:
                number = waiting.pop()
                running[number] = group.start([*command, str(number)])
            time.sleep(_POLL_SECONDS)
            ended = [number for number in running if running[number].poll() is not None]
            yield {n: _failure(request, n, running.pop(n).returncode) for n in ended}


def _failure(request: Request, number: int, status: int) -> str | None:
    return job.describe(job.logged_status(request.log(number)) or status) if status else None
