#!/usr/bin/env python3
"""Check a recipe's conf and its overlays before any work, and print the experiment's name.

Example:
  steps/open_experiment.py --folds 3 conf/cold.yaml conf/ablations/gmm_size.yaml
"""

import own_python  # noqa: F401

from paraling import cli
from paraling.experiment import catalog, conf, lock, start


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--lock", type=int, metavar="FD", help="then lock this open file")
    start.add_arguments(parser)
    args = parser.parse_args()
    confs = catalog.with_implied(args.confs, conf.listed(args.systems))
    conf.load(confs).select(args.systems)
    print(start.name_of(confs[1:], args.folds))
    if args.lock is not None:
        lock.wait_for(args.lock)


if __name__ == "__main__":
    cli.run(main)
