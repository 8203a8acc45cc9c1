#!/usr/bin/env python3
"""Stage 3: turn frames into a vector for each clip: thresholded posteriors, segment means.

Example:
  steps/compute_statistics.py --cmd "$train_cmd" --nj 8 exp/default
"""

import own_python  # noqa: F401

from paraling.experiment import step

if __name__ == "__main__":
    step.main("compute_statistics", __doc__)
