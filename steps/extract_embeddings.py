#!/usr/bin/env python3
"""Stage 1: extract embeddings from the pretrained encoders that an experiment names.

make_feats.py extracts those of one encoder for any data directory.

Example:
  steps/extract_embeddings.py --cmd "$cuda_cmd" --nj 8 exp/default
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    steps.parse(__doc__, "", share="extract_embeddings")


if __name__ == "__main__":
    cli.run(main)
