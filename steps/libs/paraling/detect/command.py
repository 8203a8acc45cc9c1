"""Detecting events from the command line."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from paraling import predict
from paraling.corpus.options import Options
from paraling.errors import UserError


def main(arguments: Sequence[str], usage: str | None) -> None:
    """Print the events of each readable recording, and then refuse all the others at once."""
    parser = predict.model_parser(usage)
    parser.add_argument("audio", metavar="AUDIO", nargs="+", help="a file, folder or corpus")
    parser.add_argument("--format", choices=("tsv", "textgrid", "eaf", "audacity"), default="tsv")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="where files go; by default here, but none for tsv"
    )
    parser.add_argument(
        "--pause", type=_seconds, metavar="SECONDS", help="the longest pause within one sound"
    )
    args = parser.parse_intermixed_args(arguments)
    model = predict.open_model(args.model)
    from paraling.corpus import inputs
    from paraling.detect import events, output

    events.check(model)
    cutting = model.manifest.cutting
    if args.pause is not None:
        cutting = cutting.model_copy(update={"pause": args.pause})
    names = {}  # A corpus of segments stands for its whole recordings.
    for row in inputs.read(args.audio, Options(), plain_folders=True):
        whole = replace(row.source, start=0.0, end=None)
        names[whole] = whole.location if row.source.is_segment else row.name
    folder = None
    if args.out or args.format != "tsv":
        folder = output.Folder(args.out or Path(), args.format, model, list(names))

    output.print_rows([output.headers(model)], sys.stdout)
    faults = []
    for source, name in names.items():
        try:
            found = events.detect(model, source, cutting, args.always_decide)
        except UserError as fault:
            faults.append(fault)
            continue
        if folder:
            folder.add(name, found)
        output.print_rows(output.rows(name, found, model), sys.stdout)
        sys.stdout.flush()
        output.tell(name, found, model)
    predict.refuse(faults, f"of {len(names)} recordings could not be read")


def _seconds(text: str) -> float:
    if not 0 <= (seconds := float(text)) <= 60:
        raise argparse.ArgumentTypeError(f"'{text}' is not a time from 0 to 60 seconds")
    return seconds
