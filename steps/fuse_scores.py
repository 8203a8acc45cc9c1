#!/usr/bin/env python3
"""Fuse the scores of several systems, with weights that are fitted on --dev.

  SCORES  folders that classify.py or this step wrote, on the same clips and classes
  OUT     gets scores.scp and classes.txt

The kinds are linear_fusion (Aholab), weighted_mean (Szeged) and vote. Each dev clip is scored with
weights from other speakers, so the output can be fused again. Given an experiment, it does stage 7.

Example:
  steps/fuse_scores.py --dev data/dev exp/svm_scores exp/gmm_scores exp/fused
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    args = steps.parse(
        __doc__,
        "SCORES... OUT",
        "--kind --set --dev --train",
        kind="linear_fusion",
        share="fuse_scores",
    )
    steps.fuse(args, members=args.scores, out=args.out)


if __name__ == "__main__":
    cli.run(main)
