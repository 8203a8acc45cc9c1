#!/usr/bin/env python3
"""Write the plan that the later steps follow, for the corpus that stage 0 prepared in DIR/data.

Example:
  steps/plan_experiment.py --systems szeged --exp DIR/exp/default conf/cold.yaml
"""

from pathlib import Path

import own_python  # noqa: F401

from paraling import cli, report
from paraling.experiment import catalog, conf, start
from paraling.experiment.folder import Experiment


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--exp", type=Path, required=True, help="the folder DIR/exp/NAME")
    parser.add_argument("--stage", type=int, default=0, help="work before this must be current")
    start.add_arguments(parser)
    args = parser.parse_args()
    confs = catalog.with_implied(args.confs, conf.listed(args.systems))
    start.plan_experiment(
        Experiment(args.exp), confs, args.systems, args.folds, args.stage, report.FILES
    )


if __name__ == "__main__":
    cli.run(main)
