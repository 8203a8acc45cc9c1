"""A scheduler's conf file in Kaldi's form, which turns a launcher's options into flags."""

import re
import shlex
from pathlib import Path

from paraling.errors import UserError
from paraling.launch.request import Request, flag, option

_SETTING = re.compile(r"([\w-]+)=(.*)")
# Slurm has no flag for a limit on running jobs: it is part of the array's range.
_BUILT_IN = ("config", "max_jobs_run")


def read(request: Request, default_conf: Path) -> tuple[list[str], Request]:
    """The command that submits the request, and the request with the conf's defaults filled in."""
    path = Path(request.options.get("config", default_conf))
    command, rules, defaults = _read(path)
    request.allow_only([*_BUILT_IN, *rules], f"Or add an 'option' line for it to {path}.")
    request = request._replace(options=defaults | request.options)
    for name, value in request.options.items():
        if name in _BUILT_IN:
            continue
        choices = rules.get(name, {})
        flags = choices.get(value, choices.get("*"))
        if flags is None:
            raise UserError(
                f"{path} has no rule for {flag(name)} {value}. Add 'option {name}={value} FLAGS'."
            )
        # The flags are already split, so a value with spaces stays in its word.
        command += [word.replace("$0", value) for word in flags]
    return command, request


def _read(path: Path) -> tuple[list[str], dict[str, dict[str, list[str]]], dict[str, str]]:
    """The command, the flags by option and value, and the defaults by option."""
    command: list[str] = []
    rules: dict[str, dict[str, list[str]]] = {}
    defaults: dict[str, str] = {}
    lines = path.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
    for number, line in enumerate(lines, start=1):
        try:
            words = shlex.split(line, comments=True)
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}.") from None
        match words:
            case []:
                pass
            case ["command", _, *_]:
                command = words[1:]
            case ["option", pair, *flags] if setting := _SETTING.fullmatch(pair):
                rules.setdefault(setting[1].replace("-", "_"), {})[setting[2]] = flags
            case ["default", pair] if setting := _SETTING.fullmatch(pair):
                defaults |= [option(*setting.groups())]
            case _:
                raise UserError(
                    f"{path}, line {number}: expected 'command PROGRAM FLAGS', "
                    "'option NAME=VALUE FLAGS' or 'default NAME=VALUE'."
                )
    if not command:
        raise UserError(f"{path} does not say how to submit. Add a line 'command PROGRAM FLAGS'.")
    return command, rules, defaults
