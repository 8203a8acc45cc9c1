"""What each step from stage 1 to 7 does: finish the plan's tasks of its kinds, and show them."""

import json
import logging
import signal
import sys
import time
from pathlib import Path

from paraling import cli
from paraling.experiment import runner
from paraling.experiment.folder import Experiment, stamped
from paraling.io import files

log = logging.getLogger(__name__)


def main(step: str, usage: str | None) -> None:
    """The command line of a step."""
    parser = cli.parser(usage)
    parser.add_argument("--cmd", default="run.py", help="how to run jobs (default: run.py)")
    parser.add_argument("--nj", type=cli.at_least(1), default=1, help="jobs at a time")
    parser.add_argument("exp", type=Path, help="the experiment's folder, DIR/exp/NAME")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    cli.run(lambda: run_step(step, Experiment(args.exp), args.cmd, args.nj))


def run_step(step: str, experiment: Experiment, cmd: str, nj: int) -> None:
    """Do the step's missing tasks, and bring its views up to date."""
    plan, store = experiment.plan, experiment.store
    runner.require_before(step, plan, store)
    if tasks := runner.missing(plan, store).get(step):
        start = time.monotonic()
        logs = experiment.path / "log"
        runner.run(experiment, step, tasks, cmd, nj)
        timing = {"wall_seconds": round(time.monotonic() - start, 1), "nj": nj}
        files.write_text(logs / f"{step}.json", json.dumps(timing))
    elif any(plan.instances[key].step == step for key in plan.keys_of(plan.wanted)):
        log.info("%s: up to date", step)
    else:
        log.info("%s: nothing to do", step)
    refresh_views(experiment)


def refresh_views(experiment: Experiment) -> None:
    """Write the view of each finished node that lacks a current one."""
    for name in experiment.finished():
        if stamped(experiment.view(name)) != experiment.view_key(name):
            from paraling.experiment.views import write_view

            write_view(experiment, name)
