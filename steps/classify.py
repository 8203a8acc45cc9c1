#!/usr/bin/env python3
"""Score every clip with a trained classifier.

  MODEL  the folder that train_classifiers.py, train_gmms.py or train_networks.py wrote
  INPUT  scp files of the kind, and in the order, that it was trained on
  OUT    gets scores.scp, the posteriors, and classes.txt, which names their columns

Clips that the training held out get the scores that they had then, before any refit. So dev scores
are fit to be fused. Given an experiment, it does what is left of stage 6's light classifiers.

Example:
  steps/classify.py exp/svm compare/feats.scp exp/svm_scores
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    args = steps.parse(__doc__, "MODEL INPUT... OUT", share="train_classifiers")
    steps.apply_model(args, args.model, args.input, args.out / "scores.scp", "scores")


if __name__ == "__main__":
    cli.run(main)
