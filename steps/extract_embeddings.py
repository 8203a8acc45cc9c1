#!/usr/bin/env python3
"""Stage 1: extract embeddings from the pretrained encoders that an experiment names.

Example:
  steps/extract_embeddings.py --cmd "$cuda_cmd" --nj 8 exp/default
"""

import own_python  # noqa: F401

from paraling.experiment import step

if __name__ == "__main__":
    step.main("extract_embeddings", __doc__)
