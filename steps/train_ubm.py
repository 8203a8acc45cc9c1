#!/usr/bin/env python3
"""Train universal background models on the frames of a data directory's clips.

  DATA   a data directory, whose utt2spk lists the clips
  FEATS  an scp file of frames, from any program
  OUT    gets the model, for train_ivector_extractor.py

With --kind boaw it draws a codebook of audio words, which extract_ivectors.py applies.
Given an experiment, it does stage 4's UBMs and codebooks.

Example:
  steps/train_ubm.py --set 'sizes=[64, 256]' data/train mfcc/feats.scp exp/ubm
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    args = steps.parse(__doc__, "DATA FEATS OUT", steps.TRAINING, kind="ubm", share="train_ubm")
    steps.train(args, data=args.data, inputs=[args.feats], out=args.out)


if __name__ == "__main__":
    cli.run(main)
