"""Grid Engine: qsub, qstat and qdel."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from paraling.launch.cluster import ACTIVE, DOOMED, Scheduler
from paraling.launch.request import Request


class GridEngine(Scheduler):
    number_variable = "SGE_TASK_ID"

    def array_flags(self, request: Request) -> list[str]:
        return [
            *("-N", self.name),
            *("-t", f"{request.jobs[0]}-{request.jobs[-1]}"),
            *("-tc", str(request.most_at_once)),
            *("-S", "/bin/bash"),
            "-V",
            *("-r", "n"),
            # The script finds its own folder and log, since Grid Engine would expand $ : and ,
            *("-wd", "/", "-o", "/dev/null", "-j", "y"),
            *("-sync", "y"),
        ]

    def cancel_command(self) -> list[str]:
        return ["qdel", self.name]

    def list_command(self) -> list[str]:
        # The plain listing cuts names short, and a user's .sge_qstat may hide some states.
        return ["qstat", "-xml", "-s", "prs", "-g", "d"]

    def parse_listing(self, listing: str) -> dict[int, str] | None:
        try:
            root = ElementTree.fromstring(listing)
        except ElementTree.ParseError:
            return None
        if root.tag != "job_info":  # Errors come as XML too.
            return None
        return {
            # In the error state a job stays queued, and qsub would wait for it for ever.
            number: DOOMED if re.search("[Ed]", entry.findtext("state", "")) else ACTIVE
            for entry in root.iter("job_list")
            if entry.findtext("JB_name") == self.name
            for number in _numbers(entry.findtext("tasks", ""))
        }


def _numbers(tasks: str) -> Iterator[int]:
    """The members of a list such as ``2,5-9:2``."""
    for first, last, step in re.findall(r"(\d+)(?:-(\d+):(\d+))?", tasks):
        yield from range(int(first), int(last or first) + 1, int(step or 1))
