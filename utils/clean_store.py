#!/usr/bin/env python3
"""List the stored outputs that no experiment in DIR uses, and with --delete remove them.

To free an experiment's outputs, delete its folder under DIR/exp first.

Example:
  utils/clean_store.py --delete egs/cold
"""

from pathlib import Path

import own_python  # noqa: F401

from paraling import cli
from paraling.experiment.cleanup import clean


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--delete", action="store_true", help="remove what is listed")
    parser.add_argument("dir", type=Path, metavar="DIR", help="the recipe's --dir")
    args = parser.parse_args()
    sizes = clean(args.dir, args.delete)
    for task, size in sizes.items():
        print(f"{size / 2**20:10.1f} MB  {task}")
    verdict = "deleted" if args.delete else "unused; --delete removes them"
    print(f"{sum(sizes.values()) / 2**20:10.1f} MB  in {len(sizes)} outputs, {verdict}")


if __name__ == "__main__":
    cli.run(main)
