#!/usr/bin/env python3
"""Test a saved model on every labelled clip of another corpus, and write the report into OUT.

Use --map to give the corpus's labels the names of the model's classes. A corpus that holds
recordings from which the model learnt is refused.

Example:
  steps/evaluate.py exp/best/best_classic/model other/labels.tsv on_other --map angry=anger,bored=
"""

import sys

import own_python  # noqa: F401

from paraling import cli, evaluate

if __name__ == "__main__":
    cli.run(lambda: evaluate.main(sys.argv[1:], __doc__))
