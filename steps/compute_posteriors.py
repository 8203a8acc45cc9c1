#!/usr/bin/env python3
"""Compute the class posteriors of every frame of every clip.

  DNN    the folder that train_frame_dnn.py wrote, whose classes.txt names the columns
  FEATS  an scp file of frames
  OUT    gets posteriors.scp

Given an experiment, it does all that is left of stage 2.

Example:
  steps/compute_posteriors.py --nj 4 exp/dnn mfcc39/feats.scp exp/posteriors
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    args = steps.parse(__doc__, "DNN FEATS OUT", share="train_frame_dnn")
    steps.apply_model(args, args.dnn, [args.feats], args.out / "posteriors.scp", "frames")


if __name__ == "__main__":
    cli.run(main)
