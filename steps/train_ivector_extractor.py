#!/usr/bin/env python3
"""Train the total variability matrix that turns a clip's frames into an i-vector.

  UBM    the folder that train_ubm.py wrote
  DATA   a data directory, with utt2label and utt2spk
  FEATS  the scp file of frames that the UBM was trained on
  OUT    gets the extractor, for extract_ivectors.py

If the UBM has several sizes, --dev chooses one; without it the middle one is used. With
--kind fisher the extractor gives Fisher vectors. Given an experiment, it does stage 5's training.

Example:
  steps/train_ivector_extractor.py --dev data/dev exp/ubm data/train mfcc/feats.scp exp/extractor
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    args = steps.parse(
        __doc__,
        "UBM DATA FEATS OUT",
        steps.TRAINING,
        kind="ivector",
        share="extract_ivectors",
        fits_only=True,
    )
    steps.train(args, models=[args.ubm], data=args.data, inputs=[args.feats], out=args.out)


if __name__ == "__main__":
    cli.run(main)
