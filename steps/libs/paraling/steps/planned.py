"""A step's share of a planned experiment: finishing the tasks of its kinds, and showing them."""

import json
import logging
import time

from paraling.experiment import runner
from paraling.experiment.folder import Experiment
from paraling.io import files

log = logging.getLogger(__name__)


def do_share(step: str, experiment: Experiment, cmd: str, nj: int, fits_only: bool = False) -> None:
    """Do the step's missing tasks, and bring the views up to date."""
    plan, store = experiment.plan, experiment.store
    runner.require_before(step, plan, store)
    tasks = runner.missing(plan, store).get(step, [])
    name = f"{step}_fits" if fits_only else step
    if fits_only:
        tasks = plan.through_last_fit(tasks)
    if tasks:
        start = time.monotonic()
        runner.run(experiment, name, tasks, cmd, nj)
        timing = {"wall_seconds": round(time.monotonic() - start, 1), "nj": nj}
        files.write_text(experiment.path / "log" / f"{name}.json", json.dumps(timing))
    elif any(plan.instances[key].step == step for key in plan.keys_of(plan.wanted)):
        log.info("%s: up to date", name)
    else:
        log.info("%s: nothing to do", name)
    experiment.refresh_views()
