#!/usr/bin/env python3
"""Train a network that labels each frame as its clip (Szeged, sections 2.1 and 3.1).

  DATA   a data directory, with utt2label and utt2spk
  FEATS  an scp file of frames, from any program
  OUT    gets the network, for compute_posteriors.py

It learns from a share of the speakers, on whom its posteriors are biased. The tables made from it
list those clips in a .spent file, and later training steps leave them out. With --set folds=3 it
is cross-fitted, and spends none. Given an experiment, it does stage 2, posteriors included.

Example:
  steps/train_frame_dnn.py --set share=0.21 data/train mfcc39/feats.scp exp/dnn
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    args = steps.parse(
        __doc__, "DATA FEATS OUT", steps.TRAINING, kind="frame_dnn", share="train_frame_dnn"
    )
    steps.train(args, data=args.data, inputs=[args.feats], out=args.out)


if __name__ == "__main__":
    cli.run(main)
