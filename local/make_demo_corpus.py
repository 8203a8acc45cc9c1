#!/usr/bin/env python3
"""Synthesise a corpus in the layout of a ComParE package, with a task's classes and imbalance.

Example, at the size of the Cold challenge (5 GB):
  local/make_demo_corpus.py --clips 28652 --seconds 5.7 cold big_corpus
"""

from pathlib import Path

import own_python  # noqa: F401

from paraling import cli
from paraling.corpus import demo


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--clips", type=int, default=demo.CLIPS, help="over all three splits")
    parser.add_argument("--seconds", type=float, default=demo.SECONDS, help="mean clip length")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same corpus")
    parser.add_argument("task", choices=demo.CLASSES)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    demo.make(args.task, args.folder, args.seed, args.clips, args.seconds)


if __name__ == "__main__":
    cli.run(main)
