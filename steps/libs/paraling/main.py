"""Run the recipes, and use their models, from an installed package.

  paraling run TASK [run.sh's options]     run a recipe, by default with --dir ./TASK
  paraling init TASK DIR                   make an editable copy of a recipe, with every step
  paraling predict MODEL AUDIO...          label clips with a trained system
  paraling detect MODEL AUDIO...           find timed events in long recordings
  paraling evaluate MODEL CORPUS OUT       test a trained system on another labelled corpus
  paraling export_features FEATURE AUDIO_OR_CORPUS... OUT.csv
                                           write a feature's values as a table

TASK is addressee, cold or snoring. --config may name a conf that comes with the package, such as
conf/best.yaml. Each command has its own --help.
"""

import argparse
import importlib
import os
import sys
from pathlib import Path

from paraling import cli, recipe
from paraling.home import TASKS

_TOOLS = {
    "predict": "paraling.predict",
    "detect": "paraling.detect.command",
    "evaluate": "paraling.evaluate",
    "export_features": "paraling.export",
    "export-features": "paraling.export",
}


def main() -> None:
    """The ``paraling`` command."""
    cli.run(_dispatch)


def _dispatch() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("command", metavar="COMMAND", choices=("run", "init", *_TOOLS))
    command, rest = parser.parse_args(sys.argv[1:2]).command, sys.argv[2:]
    if command in _TOOLS:
        sys.argv[0] += f" {command}"
        return importlib.import_module(_TOOLS[command]).main(rest, __doc__)
    parser = cli.parser(__doc__)
    parser.add_argument("task", choices=TASKS)
    if command == "run":
        parser.add_argument("options", nargs=argparse.REMAINDER)
        args = parser.parse_args(rest)
        os.execvpe("bash", recipe.command(args.task, args.options), recipe.environment())
    parser.add_argument("dir", type=Path)
    args = parser.parse_args(rest)
    recipe.init(args.task, args.dir)
    conf, cmd, script = (args.dir / name for name in (f"conf/{args.task}.yaml", "cmd.sh", "run.sh"))
    return print(f"Edit {conf} and {cmd}, then run {script}")
