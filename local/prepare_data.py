#!/usr/bin/env python3
"""Stage 0: check a corpus, and write it as Kaldi data directories in DIR/data.

DIR remembers its corpus and these options. With none given and none remembered, a synthetic demo
corpus is made. An empty value counts as not given. docs/corpora.md describes the forms of corpus.

Example:
  local/prepare_data.py --corpus clinic/visits.xlsx --columns file=Recording,label=Diagnosis \\
      --speaker-pattern '^([^_]+)_' cold exp_clinic
"""

from pathlib import Path

import own_python  # noqa: F401

from paraling import cli
from paraling.corpus import options
from paraling.corpus.prepare import confirm, prepare


def main() -> None:
    parser = cli.parser(__doc__)
    add = parser.add_argument
    add("--corpus", default="", metavar="PATH", help="a table, package or folder")
    options.add_arguments(parser)
    add("--nj", default=1, type=lambda n: int(n or 1), metavar="N", help="threads that read audio")
    add("--check", action="store_true", help="only confirm that DIR has these options")
    add("task", choices=("addressee", "cold", "snoring"))
    add("dir", type=Path, metavar="DIR")
    args = parser.parse_args()
    if args.nj < 1:
        parser.error("--nj must be at least 1")
    given = options.from_arguments(args)
    if args.check:
        confirm(args.dir, given)
    else:
        prepare(args.task, args.dir, given, args.nj)


if __name__ == "__main__":
    cli.run(main)
