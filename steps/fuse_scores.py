#!/usr/bin/env python3
"""Stage 7: fit the fusions on their members' held-out scores, and score dev and test.

Example:
  steps/fuse_scores.py --cmd "$train_cmd" --nj 8 exp/default
"""

import own_python  # noqa: F401

from paraling.experiment import step

if __name__ == "__main__":
    step.main("fuse_scores", __doc__)
