#!/usr/bin/env python3
"""Extract one feature for every clip of a data directory.

  DATA  a data directory with wav.scp, or a folder that holds train, dev and test
  OUT   gets feats.scp, which is kept as long as the audio, the conf and the code stay the same

Example:
  steps/make_feats.py --config conf/feats/mfcc39.yaml data/train feats/mfcc39/train
"""

import own_python  # noqa: F401

from paraling import cli, steps


def main() -> None:
    args = steps.parse(__doc__, "DATA OUT", "--config --node")
    steps.make_feats(args, args.config, args.node, args.data, args.out)


if __name__ == "__main__":
    cli.run(main)
