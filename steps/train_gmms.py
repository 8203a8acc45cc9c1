#!/usr/bin/env python3
"""Stage 4: train a GMM for each class on each frame feature, and score dev and test.

Example:
  steps/train_gmms.py --cmd "$cuda_cmd" --nj 8 exp/default
"""

import own_python  # noqa: F401

from paraling.experiment import step

if __name__ == "__main__":
    step.main("train_gmms", __doc__)
