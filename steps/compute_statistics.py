#!/usr/bin/env python3
"""Turn each clip's frames into one vector, by a kind that learns nothing.

  FRAMES  an scp file of frames, or of frame posteriors
  OUT     gets stats.scp

The Szeged paper's kinds are thresholded (section 2.2) and segment_means (section 4).
speaker_cmvn takes vectors and --utt2spk. Given an experiment, it does stage 3.

Example:
  steps/compute_statistics.py --kind thresholded exp/posteriors/posteriors.scp exp/thresh
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    args = steps.parse(
        __doc__,
        "FRAMES... OUT",
        "--kind --set --utt2spk",
        kind="thresholded",
        share="compute_statistics",
    )
    steps.apply_kind(args, args.frames, args.out / "stats.scp")


if __name__ == "__main__":
    cli.run(main)
