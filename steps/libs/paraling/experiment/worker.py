"""The program that every job of a plan runs: ``python -m paraling.experiment.worker FOLDER JOB``.

FOLDER lies in the store, and holds a plan and ``order.json``, with groups of tasks to do in turn.
The jobs of an array claim groups as they come free, so none idles while another has a queue.
"""

import json
import logging
import os
import resource
import sys
import time
from collections import Counter
from pathlib import Path

from paraling import cli, home, jobs
from paraling.errors import UserError
from paraling.experiment.folder import Experiment
from paraling.experiment.plan import Plan, Roster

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
    order = json.loads((folder / "order.json").read_bytes())
    experiment = Experiment(Path(order["experiment"]))
    experiment.plan, experiment.roster = Plan.load(folder), Roster.load(folder)
    os.environ["PARALING_DEVICE"] = experiment.plan.device
    os.environ[home.KINDS] = experiment.plan.own_kinds
    tally = _Tally()
    log.handlers, log.propagate = [tally], False
    for number, group in enumerate(order["groups"]):
        try:
            (folder / f"claim.{number}").mkdir()
        except FileExistsError:
            continue
        _do(experiment, group, tally)
    jobs.finish(folder, job)


def _do(experiment: Experiment, group: list[str], tally: _Tally) -> None:
    from paraling.experiment.commands import by_hand
    from paraling.experiment.execution import Executor
    from paraling.experiment.planner import code_of

    plan, store = experiment.plan, experiment.store
    executor = Executor(plan, experiment.roster, store, group)
    for task in group:
        instance = plan.instances[plan.tasks[task].instance]
        if code_of(instance.description["kind"], bool(instance.state)) != instance.code:
            raise UserError(f"the code of {instance.name} has changed. Start run.sh again.")
        commands = [f"  by hand: {line}" for line in by_hand(experiment, task)]
        print(f"{task}:", *commands, sep="\n", flush=True)
        tally.counts.clear()
        start, cpu = time.perf_counter(), time.process_time()
        with store.making(task) as output:
            executor.do(task, output)
            info = {
                "seconds": round(time.perf_counter() - start, 3),
                "cpu_seconds": round(time.process_time() - cpu, 3),
                "memory_mb": _peak_memory_mb(),
                "warnings": [text for level, text in tally.counts if level >= logging.WARNING],
            }
            remarks = [f"  {text} (x{count})" for (_, text), count in tally.counts.items()]
            remarks.append(f"  done in {info['seconds']} s")
            lines = "\n".join([f"{task}:", *commands, *remarks])
            (output / "log").write_bytes(os.fsencode(lines + "\n"))
            store.seal(output, info)
        print(*remarks, sep="\n", flush=True)


def _peak_memory_mb() -> int:
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // unit


if __name__ == "__main__":
    cli.use_one_thread()
    cli.run(lambda: serve(Path(sys.argv[1]), sys.argv[2]))
