"""Slurm: sbatch, squeue and scancel."""

import os
import re

from paraling.launch.cluster import ACTIVE, FAILED, SUCCEEDED, Scheduler
from paraling.launch.request import Request

# The final ones among the job state codes of squeue's manual.
_FINAL_STATES = {
    "COMPLETED": SUCCEEDED,
    "FAILED": FAILED,
    "CANCELLED": "cancelled",
    "TIMEOUT": "out of time",
    "DEADLINE": "past its deadline",
    "OUT_OF_MEMORY": "out of memory; raise --mem",
    "PREEMPTED": "preempted",
    "NODE_FAIL": "its node failed",
    "BOOT_FAIL": "its node did not boot",
}


class Slurm(Scheduler):
    number_variable = "SLURM_ARRAY_TASK_ID"

    def array_flags(self, request: Request) -> list[str]:
        return [
            f"--job-name={self.name}",
            f"--array={request.jobs[0]}-{request.jobs[-1]}%{request.most_at_once}",
            "--export=ALL",
            "--no-requeue",
            # The script opens its own log, since Slurm would expand any % in the path.
            "--output=/dev/null",
            "--quiet",
            "--wait",
        ]

    def cancel_command(self) -> list[str]:
        return ["scancel", *self._selection()]

    def list_command(self) -> list[str]:
        return ["squeue", *self._selection(), "--all", "--array", "--states=all", "-ho", "%K %T"]

    def parse_listing(self, listing: str) -> dict[int, str]:
        rows = re.findall(r"^(\d+) (\w+)", listing, re.MULTILINE)
        return {int(number): _FINAL_STATES.get(state, ACTIVE) for number, state in rows}

    def _selection(self) -> list[str]:
        return [f"--user={os.getuid()}", f"--name={self.name}"]
