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
from paraling.corpus.options import Options, absolute, parse_columns
from paraling.corpus.prepare import confirm, prepare


def main() -> None:
    parser = cli.parser(__doc__)
    add = parser.add_argument
    add("--corpus", default="", metavar="PATH", help="a table, package or folder")
    add("--columns", default="", metavar="ROLE=HEADER,...", help="the table's own headers")
    add("--speaker-pattern", default="", metavar="REGEX", help="its group finds the speaker")
    add("--utt2spk", default="", metavar="FILE", help="a file and its speaker on each line")
    add("--no-speakers", action="store_true", help="each clip has its own speaker")
    add("--skip-bad", action="store_true", help="leave out unusable clips, and list them")
    add("--nj", default=1, type=lambda n: int(n or 1), metavar="N", help="threads that read audio")
    add("--check", action="store_true", help="only confirm that DIR has these options")
    add("task", choices=("addressee", "cold", "snoring"))
    add("dir", type=Path, metavar="DIR")
    args = parser.parse_args()
    if args.nj < 1:
        parser.error("--nj must be at least 1")
    options = Options(
        corpus=absolute(args.corpus),
        columns=parse_columns(args.columns),
        speaker_pattern=args.speaker_pattern,
        utt2spk=absolute(args.utt2spk),
        no_speakers=args.no_speakers,
        skip_bad=args.skip_bad,
    )
    if args.check:
        confirm(args.dir, options)
    else:
        prepare(args.task, args.dir, options, args.nj)


if __name__ == "__main__":
    cli.run(main)
