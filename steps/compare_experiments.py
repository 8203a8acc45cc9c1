#!/usr/bin/env python3
"""Set experiments side by side, with the settings that differ and paired tests against the first.

They are scored on the test clips that they have in common, or on dev if test labels are hidden.

Examples:
    steps/compare_experiments.py exp/default exp/no_downsampling
    steps/compare_experiments.py exp/default --systems baseline_svm,szeged,aholab
"""

from pathlib import Path

import own_python  # noqa: F401

from paraling import cli
from paraling.report.compare import compare
from paraling.report.markup import FORMS, render


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("exps", metavar="EXP", type=Path, nargs="+", help="an experiment's folder")
    parser.add_argument(
        "--systems",
        metavar="A,B",
        default="",
        help="show only these systems, and also test each against the first of them",
    )
    parser.add_argument("--format", choices=FORMS, default="text")
    args = parser.parse_args()
    print(render(compare(args.exps, args.systems.replace(",", " ").split()), args.format))


if __name__ == "__main__":
    cli.run(main)
