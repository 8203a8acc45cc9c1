"""The program that every job runs: ``python -m paraling.experiment.worker FOLDER JOB``.

FOLDER lies in the store, and holds a plan and ``groups.json``, lists of tasks to do in order. The
jobs of an array claim groups as they come free, so none idles while another has a queue.
"""

import json
import logging
import os
import resource
import sys
import time
from collections import Counter
from pathlib import Path

from paraling import cli
from paraling.errors import UserError
from paraling.experiment.plan import Clips, Plan
from paraling.experiment.store import Store

log = logging.getLogger("paraling")


class _Tally(logging.Handler):
    """Counts what nodes say, since one remark can apply to thousands of clips."""

    def __init__(self) -> None:
        super().__init__()
        self.counts: Counter[tuple[int, str]] = Counter()

    def emit(self, record: logging.LogRecord) -> None:
        self.counts[record.levelno, record.getMessage()] += 1


def serve(folder: Path, job: str) -> None:
    """Do the groups of ``folder`` that no other job has claimed."""
    from paraling.experiment.code import kind_digest
    from paraling.experiment.work import Work

    plan, clips, store = Plan.load(folder), Clips.load(folder), Store(folder.parent)
    os.environ["PARALING_DEVICE"] = plan.device
    tally = _Tally()
    log.handlers, log.propagate = [tally], False
    for number, group in enumerate(json.loads((folder / "groups.json").read_bytes())):
        try:
            (folder / f"claim.{number}").mkdir()
        except FileExistsError:
            continue
        work = Work(plan, clips, store, group)
        for task in group:
            instance = plan.instances[plan.tasks[task].instance]
            if kind_digest(instance.description["kind"]) != instance.code:
                raise UserError(f"the code of {instance.name} has changed. Start run.sh again.")
            tally.counts.clear()
            start, cpu = time.perf_counter(), time.process_time()
            with store.making(task) as output:
                info = work.do(task, output)
                info["seconds"] = round(time.perf_counter() - start, 3)
                info["cpu_seconds"] = round(time.process_time() - cpu, 3)
                info["memory_mb"] = _peak_memory_mb()
                info["warnings"] = [
                    text for level, text in tally.counts if level >= logging.WARNING
                ]
                remarks = [f"  {text} (x{count})" for (_, text), count in tally.counts.items()]
                lines = "\n".join([f"{task}: {info['seconds']} s", *remarks])
                (output / "log").write_text(lines + "\n", encoding="utf-8")
                (output / "info.json").write_text(json.dumps(info))
            print(lines, flush=True)
    (folder / f"done.{job}").touch()


def _peak_memory_mb() -> int:
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // unit


if __name__ == "__main__":
    cli.use_one_thread()
    cli.run(lambda: serve(Path(sys.argv[1]), sys.argv[2]))
