"""Running an array of jobs through the user's ``$cmd``, and saying why one failed."""

import os
import shlex
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from paraling.errors import UserError
from paraling.launch.lag import wait_until
from paraling.launch.request import flags_in


@dataclass(frozen=True)
class JobArray:
    """``count`` jobs that each run ``python -m MODULE FOLDER JOB``, and end with ``finish``.

    Attributes:
        name: Their logs are ``logs``/NAME.JOB.log.
    """

    name: str
    module: str
    folder: Path
    count: int
    logs: Path
    memory_gb: int
    gpu: bool = False

    def submit(self, cmd: str, progress: Callable[[], int] | None = None, total: int = 0) -> None:
        """Return once all have finished, or raise ``UserError`` with the end of a failed log."""
        with subprocess.Popen(self._command(cmd)) as launcher:
            try:
                self._watch(launcher, progress or self._finished, total or self.count)
            finally:
                launcher.terminate()
                launcher.wait()
        # Files that a cluster's nodes wrote can take a while to show here.
        if launcher.returncode or not wait_until(lambda: not self._unfinished(), [self.folder]):
            paths = [self.logs / f"{self.name}.{job}.log" for job in self._unfinished()]
            raise UserError("\n".join([f"{self.name} failed.", *_tails(paths)]))

    def _command(self, cmd: str) -> list[str]:
        words = shlex.split(cmd)
        if not words or not shutil.which(words[0]):
            raise UserError(f"there is no launcher '{cmd}'. Check cmd.sh and --cmd.")
        needs = {"--mem": f"{self.memory_gb}G", "--num-threads": "1", "--gpu": str(int(self.gpu))}
        own = flags_in(words)
        resources = [word for pair in needs.items() if pair[0] not in own for word in pair]
        variable = "JOB"  # The launcher replaces it everywhere, so no path may hold it.
        while variable in f"{self.logs} {self.folder} {sys.executable}":
            variable += "X"
        array = [f"{variable}=1:{self.count}", str(self.logs / f"{self.name}.{variable}.log")]
        job = [sys.executable, "-P", "-m", self.module, str(self.folder), variable]
        return [*words, *resources, *array, *job]

    def _watch(
        self, launcher: "subprocess.Popen[bytes]", progress: Callable[[], int], total: int
    ) -> None:
        """Show progress until the launcher ends, or until the recipe that started us is killed."""
        from tqdm import tqdm

        parent = os.getppid()
        in_recipe = os.environ.get("PARALING_RECIPE_PID") == str(parent)
        pause = 0.5 if sys.stderr.isatty() else 30
        with tqdm(
            total=total, desc=self.name, unit="task", delay=pause, mininterval=pause, miniters=0
        ) as bar:
            while not in_recipe or os.getppid() == parent:
                try:
                    launcher.wait(timeout=0.5)
                    return
                except subprocess.TimeoutExpired:
                    bar.update(progress() - bar.n)

    def _unfinished(self) -> list[int]:
        return [j for j in range(1, self.count + 1) if not (self.folder / f"done.{j}").exists()]

    def _finished(self) -> int:
        return self.count - len(self._unfinished())


def finish(folder: Path, job: str) -> None:
    """Mark a job of an array as having done all its work."""
    (folder / f"done.{job}").touch()


def _tails(paths: Sequence[Path]) -> list[str]:
    """The ends of up to two logs. Jobs that gave a reason come before those that were stopped."""
    ends = {}
    for path in filter(Path.is_file, paths):
        with path.open(encoding="utf-8", errors="replace") as lines:
            ends[path] = "".join(f"  | {line}" for line in deque(lines, maxlen=15)).rstrip()
    explained = [path for path, end in ends.items() if "error" in end.lower()]
    return [f"The end of {path}:\n{ends[path]}" for path in explained[:1] or list(ends)[:2]]
