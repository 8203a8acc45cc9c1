#!/usr/bin/env python3
"""Stage 1: extract the frame and utterance features that an experiment's systems need.

make_feats.py extracts one of them for any data directory.

Example:
  steps/extract_features.py --cmd "$train_cmd" --nj 8 exp/default
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    steps.parse(__doc__, "", share="extract_features")


if __name__ == "__main__":
    cli.run(main)
