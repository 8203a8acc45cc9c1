#!/usr/bin/env python3
"""Find timed events in recordings of any length. Prints TSV: file, start, end, label, posteriors.

The count and time of each class go to standard error. With --out, each recording also gets a file
of events and a timeline there, beside summary.tsv and hourly.tsv.

Example:
  steps/detect.py exp/best/best_classic/model nights/ --format textgrid --out events
"""

import sys

import own_python  # noqa: F401

from paraling import cli
from paraling.detect import command

if __name__ == "__main__":
    cli.run(lambda: command.main(sys.argv[1:], __doc__))
