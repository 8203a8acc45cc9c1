"""The command line of a launcher: ``[--NAME VALUE]... [JOB=1:N] LOG COMMAND...``."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from paraling.errors import UserError, nearest

STANDARD_OPTIONS = ("mem", "gpu", "num_threads", "max_jobs_run", "config")
MOST_JOBS = 100_000

_ARRAY = re.compile(r"([A-Za-z_]\w*)=(\d{1,9})(?::(\d{1,9}))?", re.ASCII)
_SIZE = re.compile(r"([0-9]+(?:\.[0-9]+)?)(?:([KMGT])(?:I?B)?)?")
_LEAST = {"gpu": 0, "num_threads": 1, "max_jobs_run": 1}


class Request(NamedTuple):
    """An array of jobs. Options are named as in a conf: ``--num-threads`` is ``num_threads``."""

    options: dict[str, str]
    variable: str | None
    jobs: range
    log_pattern: str
    command: Sequence[str]

    @property
    def threads(self) -> int:
        return int(self.options.get("num_threads", 1))

    @property
    def memory(self) -> float:
        """The bytes that each job asks for, or 0. A bare number is megabytes, as in Slurm."""
        text = self.options.get("mem", "0")
        if not (size := _SIZE.fullmatch(text.upper())):
            raise UserError(f"--mem needs a size such as 4G or 500M, not '{text}'.")
        return float(size[1]) * 1024 ** (1 + "KMGT".index(size[2] or "M"))

    @property
    def most_at_once(self) -> int:
        return int(self.options.get("max_jobs_run", len(self.jobs)))

    def around_variable(self, word: str) -> list[str]:
        """The pieces of ``word`` between which a job's number goes."""
        return word.split(self.variable) if self.variable else [word]

    def fill(self, word: str, job: int) -> str:
        return str(job).join(self.around_variable(word))

    def log(self, job: int) -> Path:
        return Path(self.fill(self.log_pattern, job))

    def allow_only(self, names: Iterable[str], remedy: str = "") -> None:
        """Refuse any option that is not among ``names``."""
        valid = [flag(name) for name in names]
        for given in map(flag, self.options):
            if given not in valid:
                raise UserError(f"unknown option {given}. {nearest(given, valid)} {remedy}".strip())


def flag(name: str) -> str:
    """An option's name as it is typed."""
    return "--" + name.replace("_", "-")


def parse(arguments: Sequence[str]) -> Request:
    """Options and the range may come in any order, and a later one wins."""
    words = list(arguments)
    options: dict[str, str] = {}
    variable, jobs = None, range(1, 2)
    while words:
        if words[0].startswith("-"):
            name, value = _take_option(words)
            options[name] = value
        elif array := _ARRAY.fullmatch(words[0]):
            variable, jobs = array[1], range(int(array[2]), int(array[3] or array[2]) + 1)
            if not jobs or jobs[0] < 1 or jobs[-1] > MOST_JOBS:
                raise UserError(f"in {words[0]}, the range must rise within 1:{MOST_JOBS}.")
            del words[0]
        elif re.fullmatch(r"\w+=[^/]*:[^/]*", words[0]):
            raise UserError(f"{words[0]} is not a range of jobs. Write it as JOB=1:4.")
        else:
            break
    if len(words) < 2:
        raise UserError("give a log file and then a command. --help shows an example.")
    request = Request(options, variable, jobs, words[0], words[1:])
    if len(jobs) > 1 and request.log(1) == request.log(2):
        raise UserError(f"the jobs would share the log {words[0]}. Put {variable} in its name.")
    return request


def flags_in(cmd: Iterable[str]) -> set[str]:
    """The options that a launcher's words set, such as ``--mem``, however they are spelt."""
    return {flag(word[2:].partition("=")[0]) for word in cmd if word.startswith("--")}


def _take_option(words: list[str]) -> tuple[str, str]:
    """Remove ``--name value`` or ``--name=value`` from the front of ``words``."""
    given, equals, value = words.pop(0).partition("=")
    if not given.startswith("--"):
        raise UserError(
            f"unknown option {given}. Options have the form --NAME VALUE; "
            "a scheduler's own flags go in its conf file."
        )
    if not equals:
        if not words:
            raise UserError(f"{given} needs a value.")
        value = words.pop(0)
    return option(given[2:], value)


def option(name: str, value: str) -> tuple[str, str]:
    """An option's name as in a conf, and its value, checked if it is a count."""
    name = name.replace("-", "_")
    if name in _LEAST and not (re.fullmatch("[0-9]{1,9}", value) and int(value) >= _LEAST[name]):
        raise UserError(f"{flag(name)} needs a whole number from {_LEAST[name]}, not '{value}'.")
    return name, value
