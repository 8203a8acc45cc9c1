"""The runner: finds the tasks of a step that the store lacks, and has jobs do them."""

import json
import logging
import shlex
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from paraling.errors import UserError
from paraling.experiment.folder import Experiment
from paraling.experiment.plan import Plan
from paraling.experiment.stages import POSITION, STAGE_OF
from paraling.experiment.store import Store
from paraling.jobs import JobArray
from paraling.launch import machine
from paraling.launch.lag import wait_until

log = logging.getLogger(__name__)

Groups = list[list[str]]


def missing(plan: Plan, store: Store) -> dict[str, list[str]]:
    """The wanted tasks that are not finished, by step."""
    finished = store.finished()
    by_step: dict[str, list[str]] = {}
    for task in plan.tasks_of(plan.wanted):
        if task not in finished:
            by_step.setdefault(plan.instances[plan.tasks[task].instance].step, []).append(task)
    return by_step


def require_before(step: str, plan: Plan, store: Store) -> None:
    """Refuse to go on if an earlier step's work is missing or outdated."""
    lacking = missing(plan, store)
    first = min(lacking, key=POSITION.__getitem__, default=step)
    if POSITION[first] < POSITION[step]:
        raise UserError(
            f"the outputs of {_names(plan, lacking[first])} are missing, or outdated by a change "
            f"to the corpus, conf or code. Start from --stage {STAGE_OF[first]}."
        )


def waves(plan: Plan, tasks: Sequence[str]) -> list[Groups]:
    """``tasks`` as few arrays as their order allows, each a list of groups that are independent.

    Tasks of one shard share a group, and so read its audio once. Unsharded tasks share a group
    with those that they need. A new array starts only where a task needs another kind of group.
    """
    wave_of: dict[str, int] = {}
    group_of: dict[str, object] = {}
    for task in tasks:
        shard = plan.tasks[task].shard
        needs = [need for need in plan.needs(task) if need in wave_of]
        after = (wave_of[need] + (plan.tasks[need].shard != shard) for need in needs)
        wave_of[task] = max(after, default=0)
        group_of[task] = task if shard is None else shard
        if shard is None:  # It joins into one the groups of its wave that it must wait for.
            linked = {group_of[need] for need in needs if wave_of[need] == wave_of[task]}
            group_of |= {other: task for other, group in group_of.items() if group in linked}
    arrays: list[dict[object, list[str]]] = [{} for _ in range(max(wave_of.values()) + 1)]
    for task in tasks:
        arrays[wave_of[task]].setdefault(group_of[task], []).append(task)
    return [list(array.values()) for array in arrays]


def run(experiment: Experiment, step: str, tasks: Sequence[str], cmd: str, nj: int) -> None:
    """Do ``tasks`` with ``nj`` jobs of ``cmd`` at a time, or raise ``UserError``."""
    plan, store, logs = experiment.plan, experiment.store, experiment.path / "log"
    log.info("%s: %d tasks for %s", step, len(tasks), _names(plan, tasks))
    for old in logs.glob(f"{step}.*.log"):
        old.unlink()
    for number, groups in enumerate(waves(plan, tasks), start=1):
        _submit(experiment, f"{step}.{number}", groups, cmd, nj)
        done = {task for group in groups for task in group}
        if not wait_until(lambda: done <= store.finished(), [store.root]):  # noqa: B023
            raise UserError(f"the jobs of {step} ended, but {store.root} lacks their outputs")


def _submit(experiment: Experiment, name: str, groups: Groups, cmd: str, nj: int) -> None:
    plan, store = experiment.plan, experiment.store
    tasks = {task for group in groups for task in group}
    instances = [plan.instances[plan.tasks[task].instance] for task in tasks]
    with store.scratch() as scratch:
        # Jobs get their own copy of the plan, which a later run cannot change under them.
        for path in experiment.plan_folder.glob("*.json"):
            shutil.copy(path, scratch)
        order = {"experiment": str(experiment.path), "groups": groups}
        (scratch / "order.json").write_text(json.dumps(order))
        array = JobArray(
            name,
            module="paraling.experiment.worker",
            folder=scratch,
            count=min(nj, len(groups)),
            logs=experiment.path / "log",
            memory_gb=max(instance.memory_gb for instance in instances),
            gpu=any(instance.gpu for instance in instances) and _has_gpu(plan, cmd),
        )
        array.submit(cmd, progress=lambda: len(tasks & store.finished()), total=len(tasks))


def _has_gpu(plan: Plan, cmd: str) -> bool:
    """Whether jobs may ask for a GPU. A scheduler is not asked for one that it may not have.

    run.py then starts one job for each GPU, which claims group after group and starts CUDA once.
    """
    local = any(Path(word).name == "run.py" for word in shlex.split(cmd)[:1])
    return plan.device == "cuda" or (local and bool(machine.gpus()))


def _names(plan: Plan, tasks: Iterable[str]) -> str:
    names = list(dict.fromkeys(plan.instances[plan.tasks[task].instance].name for task in tasks))
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
