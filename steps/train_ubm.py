#!/usr/bin/env python3
"""Stage 4: train the universal background models, and the codebooks of audio words.

Example:
  steps/train_ubm.py --cmd "$cuda_cmd" --nj 8 exp/default
"""

import own_python  # noqa: F401

from paraling.experiment import step

if __name__ == "__main__":
    step.main("train_ubm", __doc__)
