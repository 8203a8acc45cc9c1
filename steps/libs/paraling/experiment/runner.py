"""The runner: finds the tasks of a step that the store lacks, and has jobs do them."""

import json
import logging
import os
import shlex
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from paraling.errors import UserError
from paraling.experiment.plan import Plan
from paraling.experiment.stages import POSITION, STAGE_OF
from paraling.experiment.store import Store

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
        wave_of[task] = max((wave_of[n] + (plan.tasks[n].shard != shard) for n in needs), default=0)
        group_of[task] = task if shard is None else shard
        if shard is None and (
            linked := {group_of[n] for n in needs if wave_of[n] == wave_of[task]}
        ):
            group_of.update({other: task for other, group in group_of.items() if group in linked})
    arrays: list[dict[object, list[str]]] = [{} for _ in range(max(wave_of.values()) + 1)]
    for task in tasks:
        arrays[wave_of[task]].setdefault(group_of[task], []).append(task)
    return [list(array.values()) for array in arrays]


@dataclass(frozen=True)
class Runner:
    """Runs the tasks of the plan saved in ``folder``, with ``nj`` jobs of ``cmd`` at a time.

    With no ``cmd``, the tasks are done in this process.
    """

    plan: Plan
    folder: Path
    store: Store
    logs: Path
    cmd: str | None
    nj: int

    def run(self, step: str, tasks: Sequence[str]) -> None:
        """Do ``tasks``, or raise ``UserError`` with the end of the log of a job that failed."""
        log.info("%s: %d tasks for %s", step, len(tasks), _names(self.plan, tasks))
        for old in self.logs.glob(f"{step}.*.log"):
            old.unlink()
        for number, groups in enumerate(waves(self.plan, tasks), start=1):
            with self.store.scratch() as scratch:
                shutil.copytree(self.folder, scratch, dirs_exist_ok=True)
                (scratch / "groups.json").write_text(json.dumps(groups))
                if self.cmd is None:
                    self._do_here(f"{step}.{number}", scratch)
                else:
                    self._submit(shlex.split(self.cmd), f"{step}.{number}", groups, scratch)

    def _do_here(self, name: str, scratch: Path) -> None:
        from paraling.experiment.worker import serve

        self.logs.mkdir(parents=True, exist_ok=True)
        with (self.logs / f"{name}.1.log").open("w") as lines, redirect_stdout(lines):
            serve(scratch, "1")

    def _submit(self, cmd: list[str], name: str, groups: Groups, scratch: Path) -> None:
        if not cmd or not shutil.which(cmd[0]):
            raise UserError(f"there is no launcher '{self.cmd}'. Check cmd.sh and --cmd.")
        tasks = {task for group in groups for task in group}
        jobs = min(self.nj, len(groups))
        variable = "JOB"
        while variable in f"{self.logs} {scratch} {sys.executable}":
            variable += "X"
        worker = [sys.executable, "-m", "paraling.experiment.worker", str(scratch), variable]
        array = [f"{variable}=1:{jobs}", str(self.logs / f"{name}.{variable}.log")]
        command = [*cmd, *self._resources(cmd, tasks), *array, *worker]
        with subprocess.Popen(command) as launcher:
            try:
                self._watch(launcher, name, tasks)
            finally:
                launcher.terminate()
                launcher.wait()
        if not tasks <= self.store.finished():
            unfinished = [j for j in range(1, jobs + 1) if not (scratch / f"done.{j}").exists()]
            paths = [self.logs / f"{name}.{job}.log" for job in unfinished]
            raise UserError("\n".join([f"{name} failed.", *_tails(paths)]))

    def _resources(self, cmd: Sequence[str], tasks: Iterable[str]) -> list[str]:
        """What the jobs need, less any option that the user's own ``cmd`` already sets."""
        instances = [self.plan.instances[self.plan.tasks[task].instance] for task in tasks]
        needs = {
            "--mem": f"{max(instance.memory_gb for instance in instances)}G",
            "--num-threads": "1",
            "--gpu": str(int(self.plan.device == "cuda" and any(i.gpu for i in instances))),
        }
        return [word for pair in needs.items() if pair[0] not in cmd for word in pair]

    def _watch(self, launcher: "subprocess.Popen[bytes]", name: str, tasks: set[str]) -> None:
        """Show progress until the launcher ends, or until the recipe that started us is killed."""
        from tqdm import tqdm

        recipe = os.environ.get("PARALING_RECIPE_PID") == str(os.getppid()) and os.getppid()
        pause = 0.5 if sys.stderr.isatty() else 30
        with tqdm(
            total=len(tasks), desc=name, unit="task", delay=pause, mininterval=pause, miniters=0
        ) as bar:
            while recipe in (False, os.getppid()):
                try:
                    launcher.wait(timeout=0.5)
                    return
                except subprocess.TimeoutExpired:
                    bar.update(len(tasks & self.store.finished()) - bar.n)


def _names(plan: Plan, tasks: Iterable[str]) -> str:
    names = list(dict.fromkeys(plan.instances[plan.tasks[task].instance].name for task in tasks))
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def _tails(paths: Sequence[Path]) -> list[str]:
    """The ends of up to two logs. Jobs that gave a reason come before those that were stopped."""
    ends = {}
    for path in filter(Path.is_file, paths):
        with path.open(encoding="utf-8", errors="replace") as lines:
            ends[path] = "".join(f"  | {line}" for line in deque(lines, maxlen=15)).rstrip()
    explained = [path for path, end in ends.items() if "error" in end.lower()]
    return [f"The end of {path}:\n{ends[path]}" for path in explained[:1] or list(ends)[:2]]
