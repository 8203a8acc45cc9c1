#!/usr/bin/env python3
"""Train a Gaussian mixture for each class (Aholab, section 6.1).

  DATA   a data directory, with utt2label and utt2spk
  FEATS  an scp file of frames, from any program
  OUT    gets the model, for classify.py

The threshold is chosen on --dev, or else on folds of DATA's speakers. Given an experiment, it does
stage 4's class GMMs and their scores.

Example:
  steps/train_gmms.py --dev data/dev --set components=256 data/train mfcc/feats.scp exp/gmm
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    args = steps.parse(__doc__, "DATA FEATS OUT", steps.TRAINING, kind="gmm", share="train_gmms")
    steps.train(args, data=args.data, inputs=[args.feats], out=args.out)


if __name__ == "__main__":
    cli.run(main)
