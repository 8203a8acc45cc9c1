#!/usr/bin/env python3
"""Label audio with a trained system. Prints TSV: file, label, and a posterior for each class.

A model of numbers prints file, value, low and high. Where the model declines a clip, the label or
value is ?, and the reason goes to standard error.

Example:
  steps/predict.py exp/default/szeged/model recordings/ extra.wav > labels.tsv
"""

import sys

import own_python  # noqa: F401

from paraling import cli, predict

if __name__ == "__main__":
    cli.run(lambda: predict.main(sys.argv[1:], __doc__))
