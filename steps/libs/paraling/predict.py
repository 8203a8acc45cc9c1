"""Labelling files, folders and corpora from the command line."""

import argparse
import csv
import logging
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from paraling import cli
from paraling.corpus import options
from paraling.errors import UserError

if TYPE_CHECKING:
    from paraling.model import Model

log = logging.getLogger(__name__)


def main(arguments: Sequence[str], usage: str | None) -> None:
    """Print a row for each readable clip, and then refuse all the others at once."""
    parser = model_parser(usage)
    parser.add_argument("audio", metavar="AUDIO", nargs="+", help="a file, folder or corpus")
    options.add_arguments(parser)
    args = parser.parse_intermixed_args(arguments)
    model = open_model(args.model)
    rows = model.rows(args.audio, options.from_arguments(args))
    sources, speakers = [row.source for row in rows], [row.speaker for row in rows]
    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    table.writerow(["file", *model.headers])
    faults = []
    for row, answer in zip(rows, model.answers(sources, speakers, args.always_decide), strict=True):
        if not isinstance(answer, UserError):
            table.writerow([row.name, *model.cells(answer)])
            if answer.reason:
                log.warning("%s is declined: %s.", row.name, answer.reason)
        elif args.skip_bad:
            log.warning("Left out, because of --skip-bad: %s", answer)
        else:
            faults.append(answer)
    refuse(faults, f"of {len(rows)} files have no label")


def model_parser(usage: str | None) -> argparse.ArgumentParser:
    """A parser with the arguments of every program that uses a model."""
    parser = cli.parser(usage)
    parser.add_argument("model", metavar="MODEL", help="a folder like exp/NAME/SYSTEM/model")
    parser.add_argument(
        "--always-decide", action="store_true", help="decline no clip, however unlike the training"
    )
    return parser


def open_model(folder: str) -> "Model":
    """Load a model as a program should, before anything has imported numpy."""
    cli.use_one_thread()
    # Features remark on awkward clips, which is meant for the logs of jobs.
    for package in "nodes", "dsp":
        logging.getLogger(f"paraling.{package}").setLevel(logging.WARNING)
    from paraling.model import Model

    model = Model(folder)
    if model.synthetic:
        log.warning("This model learnt from the synthetic demo corpus, not from real recordings.")
    return model


def refuse(faults: Sequence[UserError], heading: str) -> None:
    """Raise one error for all the faults, if there are any. The heading follows their count."""
    if faults:
        raise UserError("\n  ".join([f"{len(faults)} {heading}:", *map(str, faults)]))
