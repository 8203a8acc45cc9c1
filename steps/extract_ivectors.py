#!/usr/bin/env python3
"""Stage 5: train total variability, and extract i-vectors and Fisher vectors.

Example:
  steps/extract_ivectors.py --cmd "$cuda_cmd" --nj 8 exp/default
"""

import own_python  # noqa: F401

from paraling.experiment import step

if __name__ == "__main__":
    step.main("extract_ivectors", __doc__)
