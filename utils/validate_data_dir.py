#!/usr/bin/env python3
"""Check that a Kaldi data directory is complete, sorted and consistent, and that its files exist.

No audio is decoded and no command is run.

Example:
  utils/validate_data_dir.py egs/cold/data/train
"""

from pathlib import Path

import own_python  # noqa: F401

from paraling import cli
from paraling.corpus import datadir
from paraling.errors import UserError


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("data_dir", type=Path)
    data_dir = parser.parse_args().data_dir
    if faults := datadir.validate(data_dir):
        raise UserError("\n  ".join([f"{data_dir} is not valid:", *faults]))
    print(f"{data_dir} is valid.")


if __name__ == "__main__":
    cli.run(main)
