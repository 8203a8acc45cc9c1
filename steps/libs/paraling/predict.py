"""Labelling files and folders from the command line."""

import csv
import logging
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from paraling import cli
from paraling.errors import UserError

log = logging.getLogger(__name__)


def main(arguments: Sequence[str], usage: str | None) -> None:
    """Print a row for each readable file, and then refuse all the others at once."""
    parser = cli.parser(usage)
    parser.add_argument("model", metavar="MODEL_DIR", help="a folder like exp/NAME/SYSTEM/model")
    parser.add_argument("audio", metavar="AUDIO_OR_FOLDER", nargs="+")
    args = parser.parse_args(arguments)
    cli.use_one_thread()
    # Features remark on awkward clips, which is meant for the logs of jobs.
    logging.getLogger("paraling").setLevel(logging.WARNING)
    from paraling.model import Model

    model = Model(args.model)
    if model.synthetic:
        log.warning("This model learnt from the synthetic demo corpus, not from real recordings.")
    paths = list(_files(args.audio))
    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    table.writerow(["file", "label", *model.classes])
    faults = []
    for path in paths:
        try:
            answer = model.predict(path)
            table.writerow([path, answer.label, *(f"{p:.6g}" for p in answer.scores.values())])
        except UserError as fault:
            faults.append(f"  {fault}")
    if faults:
        raise UserError("\n".join([f"{len(faults)} of {len(paths)} files have no label:", *faults]))


def _files(names: Sequence[str]) -> Iterator[str]:
    from paraling.io.audio import find

    for name in names:
        if not Path(name).is_dir():
            yield name
        elif found := find(Path(name)):
            yield from map(str, found)
        else:
            raise UserError(f"the folder {name} holds no audio files")
