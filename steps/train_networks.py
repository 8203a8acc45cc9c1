#!/usr/bin/env python3
"""Train neural networks that classify whole clips.

  DATA   a data directory, with utt2label and utt2spk
  INPUT  for dnn_ensemble, scp files of vectors; for e2e, a data directory with the audio, or a
         folder that holds train and dev
  OUT    gets the model, for classify.py

Given an experiment, it does stage 6's networks and their scores.

Example:
  steps/train_networks.py --dev data/dev data/train compare/feats.scp exp/compare_dnn
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    args = steps.parse(
        __doc__, "DATA INPUT... OUT", steps.TRAINING, kind="dnn_ensemble", share="train_networks"
    )
    steps.train(args, data=args.data, inputs=args.input, out=args.out)


if __name__ == "__main__":
    cli.run(main)
