#!/usr/bin/env python3
"""Stage 6: tune and train the SVMs and other light classifiers, and score dev and test.

Example:
  steps/train_classifiers.py --cmd "$train_cmd" --nj 8 exp/default
"""

import own_python  # noqa: F401

from paraling.experiment import step

if __name__ == "__main__":
    step.main("train_classifiers", __doc__)
