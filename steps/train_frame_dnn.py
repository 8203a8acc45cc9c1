#!/usr/bin/env python3
"""Stage 2: train the frame-level DNNs, and write their posteriors for every clip.

Example:
  steps/train_frame_dnn.py --cmd "$cuda_cmd" --nj 8 exp/default
"""

import own_python  # noqa: F401

from paraling.experiment import step

if __name__ == "__main__":
    step.main("train_frame_dnn", __doc__)
