#!/usr/bin/env python3
"""Stage 6: train the utterance-level neural networks, and score dev and test.

Example:
  steps/train_networks.py --cmd "$cuda_cmd" --nj 8 exp/default
"""

import own_python  # noqa: F401

from paraling.experiment import step

if __name__ == "__main__":
    step.main("train_networks", __doc__)
