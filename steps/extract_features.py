#!/usr/bin/env python3
"""Stage 1: extract the frame and utterance features that an experiment's systems need.

Example:
  steps/extract_features.py --cmd "$train_cmd" --nj 8 exp/default
"""

import own_python  # noqa: F401

from paraling.experiment import step

if __name__ == "__main__":
    step.main("extract_features", __doc__)
