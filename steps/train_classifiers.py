#!/usr/bin/env python3
"""Train a classifier, such as svm, cosine or kernel_ridge, on a vector for each clip.

  DATA     a data directory, with utt2label and utt2spk
  VECTORS  scp files from any program; several are joined side by side
  OUT      gets the model, for classify.py

Settings such as the SVM's C are chosen on --dev, or else on folds of DATA's speakers. Given an
experiment, it does stage 6's light classifiers and their scores.

Example:
  steps/train_classifiers.py --kind svm --dev data/dev data/train compare/feats.scp exp/svm
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    args = steps.parse(
        __doc__, "DATA VECTORS... OUT", steps.TRAINING, kind="svm", share="train_classifiers"
    )
    steps.train(args, data=args.data, inputs=args.vectors, out=args.out)


if __name__ == "__main__":
    cli.run(main)
