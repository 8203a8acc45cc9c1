#!/usr/bin/env python3
"""Extract an i-vector, a Fisher vector or a bag of audio words for every clip.

  EXTRACTOR  the folder that train_ivector_extractor.py wrote
  FEATS      an scp file of frames
  OUT        gets ivectors.scp

Given an experiment, it does all that is left of stage 5.

Example:
  steps/extract_ivectors.py --cmd "$train_cmd" --nj 8 exp/extractor mfcc/feats.scp exp/ivectors
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    args = steps.parse(__doc__, "EXTRACTOR FEATS OUT", share="extract_ivectors")
    steps.apply_model(args, args.extractor, [args.feats], args.out / "ivectors.scp", "vector")


if __name__ == "__main__":
    cli.run(main)
