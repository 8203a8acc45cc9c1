#!/usr/bin/env python3
"""Write a feature's named values as a CSV table, with a row for each clip.

A row holds the file, the corpus's other columns and the values. One that cannot be measured is
empty. FEATURE is any that yields a vector, such as voice_report, egemaps or compare.

Example:
  steps/export_features.py voice_report study/labels.csv extra.wav measures.csv
"""

import sys

import own_python  # noqa: F401

from paraling import cli, export

if __name__ == "__main__":
    cli.run(lambda: export.main(sys.argv[1:], __doc__))
