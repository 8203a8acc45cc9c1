#!/usr/bin/env python3
"""Print the UAR, the accuracy and the confusions of a system's scores.

  DATA    a data directory, with utt2label
  SCORES  a folder that classify.py or fuse_scores.py wrote

Given an experiment, it does stage 8: it scores every finished system, writes the results and the
report, and prints the table.

Example:
  steps/score.py data/test exp/fused
"""

from pathlib import Path

import own_python  # noqa: F401

from paraling import cli, steps


def score_experiment(exp: Path) -> None:
    from paraling.experiment.folder import Experiment
    from paraling.report.scoring import score

    print(score(Experiment(exp)).rstrip(), f"The report is {exp / 'report.html'}", sep="\n\n")


def main() -> None:
    args = steps.parse(__doc__, "DATA SCORES", share=score_experiment)
    print(steps.score(args.data, args.scores))


if __name__ == "__main__":
    cli.run(main)
