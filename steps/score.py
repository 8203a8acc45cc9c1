#!/usr/bin/env python3
"""Stage 8: score every finished system, write the results and the report, and print the table.

Example:
  steps/score.py exp/default
"""

from pathlib import Path

import own_python  # noqa: F401

from paraling import cli
from paraling.experiment.folder import Experiment
from paraling.report.stage import score


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("exp", type=Path, help="the experiment's folder, DIR/exp/NAME")
    exp = parser.parse_args().exp
    print(score(Experiment(exp)).rstrip(), f"The report is {exp / 'report.html'}", sep="\n\n")


if __name__ == "__main__":
    cli.run(main)
