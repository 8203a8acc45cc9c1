"""The command line that the steps share."""

import argparse
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from paraling import cli

_OPTIONS: dict[str, dict[str, Any]] = {
    "--config": {"required": True, "metavar": "FILE", "help": "a file like conf/feats/mfcc.yaml"},
    "--node": {"metavar": "NAME", "help": "which of the file's nodes (default: the last)"},
    "--kind": {"help": "the kind of node, from docs/kinds.md (default: %(default)s)"},
    "--set": {
        "metavar": "KEY=VALUE",
        "action": "append",
        "default": [],
        "help": "one of the kind's settings, as in a conf; may be repeated",
    },
    "--dev": {"metavar": "DATA", "type": Path, "help": "the clips that choose settings"},
    "--train": {
        "metavar": "DATA",
        "type": Path,
        "help": "further clips that all the systems held out, as 'tune: folds' does",
    },
    "--target": {"choices": ("class", "number"), "default": "class", "help": "what the labels are"},
    "--copy": {
        "metavar": "SCP",
        "type": Path,
        "action": "append",
        "default": [],
        "help": "an augmented copy to train on too: one for each input, for each augmentation",
    },
    "--utt2spk": {"metavar": "FILE", "type": Path, "help": "for a kind that works by speaker"},
    "--seed": {"type": cli.at_least(0), "default": 0, "help": "as a conf's seed (default: 0)"},
    "--name": {"help": "the node's name, which shapes its seed as in a conf (default: the kind)"},
    "--cmd": {"help": "how to run jobs (default: run.py, or in place for one job)"},
    "--nj": {"type": cli.at_least(1), "default": 1, "help": "jobs at a time (default: 1)"},
}

TRAINING = "--kind --set --dev --target --copy --seed --name"


def parse(
    usage: str | None,
    operands: str,
    options: str = "",
    *,
    kind: str | None = None,
    share: str | Callable[[Path], None] = "",
    fits_only: bool = False,
) -> argparse.Namespace:
    """A step's arguments. Given only an experiment's folder, it does its share of that and exits.

    Args:
        operands: Such as 'DATA VECTORS... OUT'. Each is an attribute in lower case: a path, or for
            the one that may repeat a list of them.
        options: Those that it takes, beside --cmd and --nj.
        share: The step of a plan whose tasks it does, or else what it does to an experiment.
        fits_only: Whether it leaves the tasks that apply nodes to the next step.
    """
    parser = cli.parser(usage)
    forms = [f"[options] {operands}"] * bool(operands) + ["[--cmd CMD] [--nj N] EXP"] * bool(share)
    parser.usage = "\n       ".join(f"%(prog)s {form}" for form in forms)
    for option in *options.split(), "--cmd", "--nj":
        parser.add_argument(option, **_OPTIONS[option])
    parser.set_defaults(kind=kind)
    parser.add_argument("paths", type=Path, nargs="+", help=argparse.SUPPRESS)
    args = parser.parse_intermixed_args()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    cli.use_one_thread()

    if share and len(args.paths) == 1:
        for option in options.split():
            if getattr(args, option[2:]) != parser.get_default(option[2:]):
                parser.error(f"{option} needs {operands}: an experiment has its own conf")
        _do_share(share, args.paths[0], args.cmd or "run.py", args.nj, fits_only)
        sys.exit()
    names = operands.lower().split()
    spare = len(args.paths) - len(names)
    if spare < 0 or (spare and "..." not in operands):
        parser.error(f"give {operands or 'one folder'}, not {len(args.paths)} arguments")
    for name in names:
        if name.endswith("..."):
            setattr(args, name[:-3], [args.paths.pop(0) for _ in range(1 + spare)])
        else:
            setattr(args, name, args.paths.pop(0))
    return args


def _do_share(
    share: str | Callable[[Path], None], exp: Path, cmd: str, nj: int, fits_only: bool
) -> None:
    from paraling.experiment.folder import Experiment
    from paraling.steps.planned import do_share

    if callable(share):
        share(exp)
    else:
        do_share(share, Experiment(exp), cmd, nj, fits_only)
