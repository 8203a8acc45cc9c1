"""Jobs as processes of this machine."""

import subprocess
import time

from paraling.launch import job, machine
from paraling.launch.group import ProcessGroup
from paraling.launch.launcher import Endings
from paraling.launch.request import STANDARD_OPTIONS, Request

_POLL_SECONDS = 0.01


def run(request: Request) -> Endings:
    """Run as many jobs at once as the cores, memory, GPUs and ``--max-jobs-run`` allow."""
    request.allow_only(STANDARD_OPTIONS)
    return _run_in_slots(request, _slots(request))


def _slots(request: Request) -> list[list[str]]:
    """For each job that may run at once, the settings of its environment. There is always one."""
    count = min(machine.cores() // request.threads, request.most_at_once)
    if request.memory:
        count = min(count, int(machine.free_memory() / request.memory))
    count = max(1, count)
    each = int(request.options.get("gpu", 0))
    if not each or not (gpus := machine.gpus()):
        return [[] for _ in range(count)]
    shares = (gpus[n * each : (n + 1) * each] for n in range(max(1, len(gpus) // each)))
    return [[f"CUDA_VISIBLE_DEVICES={','.join(share)}"] for share in shares][:count]


def _run_in_slots(request: Request, free: list[list[str]]) -> Endings:
    command = ["bash", "-c", job.script(request, "1"), "bash"]
    waiting = list(reversed(request.jobs))
    running: dict[int, subprocess.Popen[bytes]] = {}
    slot_of: dict[int, list[str]] = {}
    with ProcessGroup() as group:
        while waiting or running:
            while waiting and free:
                number = waiting.pop()
                slot_of[number] = free.pop(0)
                running[number] = group.start(["env", *slot_of[number], *command, str(number)])
            time.sleep(_POLL_SECONDS)
            ended = [number for number in running if running[number].poll() is not None]
            free += [slot_of.pop(number) for number in ended]
            yield {n: _failure(request, n, running.pop(n).returncode) for n in ended}


def _failure(request: Request, number: int, status: int) -> str | None:
    return job.describe(job.logged_status(request.log(number)) or status) if status else None
