import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

import clusters

UTILS = Path(__file__).parents[2] / "utils"


class Launcher:
    """Calls a launcher as a recipe does: by name, from a folder of the test's own."""

    def __init__(self, program, env, folder):
        self.program, self.folder = program, folder
        self.env = env | {"PATH": f"{UTILS}:{Path(sys.executable).parent}:{env['PATH']}"}
        self.started = []

    def start(self, *arguments, **options):
        process = subprocess.Popen(
            [self.program, *arguments],
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **options,
        )
        self.started.append(process)
        return process

    def finish(self, process):
        """The exit status and all that was printed. Jobs that hang sleep far longer than this."""
        printed = process.communicate(timeout=60)[0]
        return process.returncode, printed

    def run(self, *arguments):
        return self.finish(self.start(*arguments))

    def ask(self, *command):
        return clusters.output(self.env, *command)

    def queue(self):
        listing = {"slurm.py": ["squeue", "-h"], "sge.py": ["qstat"]}.get(self.program, ["true"])
        return self.ask(*listing)

    def start_sleepers(self, jobs, running, setup=":"):
        """The launcher, and a process that each running job has started, once they are there."""
        sleep = f"{setup}; sleep 600 & echo $! >new.JOB; mv new.JOB pid.JOB; wait"
        limit = ("--max-jobs-run", str(running))
        process = self.start(*limit, f"JOB=1:{jobs}", "JOB.log", "bash", "-c", sleep)
        files = [self.folder / f"pid.{job + 1}" for job in range(running)]
        clusters.wait_for(lambda: all(file.exists() for file in files))
        return process, [int(file.read_text()) for file in files]

    def wait_until_dead(self, pids):
        def alive(pid):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                return "(zombie)" not in Path(f"/proc/{pid}/status").read_text()

        clusters.wait_for(lambda: not any(map(alive, pids)), seconds=10)


@pytest.fixture(scope="module")
def slurm_env(tmp_path_factory):
    with clusters.slurm(tmp_path_factory.mktemp("slurm")) as env:
        yield env


@pytest.fixture(scope="module")
def sge_env(tmp_path_factory):
    with clusters.grid_engine(tmp_path_factory.mktemp("sge")) as env:
        yield env


@pytest.fixture
def launcher(request, tmp_path):
    """Parametrise it indirectly, with ``run``, ``slurm`` or ``sge``."""
    name = request.param
    env = dict(os.environ) if name == "run" else request.getfixturevalue(f"{name}_env")
    launcher = Launcher(f"{name}.py", env, tmp_path)
    yield launcher
    for process in launcher.started:
        process.terminate()
        process.communicate(timeout=60)
