"""Run the recipes from an installed package.

  paraling run TASK [run.sh's options]     run a recipe, by default with --dir ./TASK
  paraling init TASK DIR                   make an editable copy of a recipe, its confs and cmd.sh
  paraling predict MODEL_DIR AUDIO...      label audio with a trained system

TASK is addressee, cold or snoring. --config may name a conf that comes with the package, such as
conf/best.yaml.
"""

import argparse
import os
import shlex
import shutil
import sys
from pathlib import Path

from paraling import cli, predict
from paraling.errors import UserError
from paraling.io import files

TASKS = ("addressee", "cold", "snoring")

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "recipes" if (_PACKAGE / "recipes").is_dir() else _PACKAGE.parents[2]
_BIN = str(Path(sys.executable).parent)


def main() -> None:
    """The ``paraling`` command."""
    cli.run(_dispatch)


def _dispatch() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("command", choices=("run", "init", "predict"))
    command, rest = parser.parse_args(sys.argv[1:2]).command, sys.argv[2:]
    if command == "predict":
        return predict.main(rest, __doc__)
    parser = cli.parser(__doc__)
    parser.add_argument("task", choices=TASKS)
    if command == "init":
        parser.add_argument("dir", type=Path)
        return init(**vars(parser.parse_args(rest)))
    parser.add_argument("options", nargs=argparse.REMAINDER)
    return run(**vars(parser.parse_args(rest)))


def run(task: str, options: list[str]) -> None:
    """Become the task's run.sh, with this interpreter as its Python."""
    os.environ["PATH"] = os.pathsep.join([_BIN, *os.get_exec_path()])
    os.execvp("bash", ["bash", str(_ROOT / "egs" / task / "run.sh"), "--dir", task, *options])


def init(task: str, dir: Path) -> None:
    """Copy a recipe into a new folder, where it runs on this installation."""
    if dir.exists():
        raise UserError(f"{dir} exists. Give the name of a new folder.")
    with files.atomic(dir) as copy:
        for part in "conf", "local", "steps", "utils":
            shutil.copytree(_ROOT / part, copy / part, ignore=shutil.ignore_patterns("libs", "__*"))
        shutil.copy(_ROOT / "cmd.sh", copy)
        own_python = f'export PATH={shlex.quote(_BIN)}:"$PATH"\n'
        (copy / "path.sh").write_text((_ROOT / "path.sh").read_text() + own_python)
        script = (_ROOT / "egs" / task / "run.sh").read_text()
        (copy / "run.sh").write_text(script.replace("ROOT=$RECIPE/../..", "ROOT=$RECIPE"))
        (copy / "run.sh").chmod(0o755)
    print(f"Edit {dir / 'conf' / task}.yaml and {dir / 'cmd.sh'}, then run {dir / 'run.sh'}")
