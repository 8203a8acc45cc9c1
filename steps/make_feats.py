#!/usr/bin/env python3
"""Extract one feature for a Kaldi data directory, into OUT_DIR/feats.scp.

Example:
  steps/make_feats.py --config conf/feats/mfcc39.yaml data/train feats/mfcc39/train
"""

from pathlib import Path

import own_python  # noqa: F401

from paraling import cli


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--config", type=Path, required=True, help="a file like conf/feats/*.yaml")
    parser.add_argument("--nj", type=cli.at_least(1), default=1, help="jobs at a time")
    parser.add_argument("--cmd", help="how to run jobs (default: run.py, or in place for one job)")
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("out", type=Path, metavar="OUT_DIR")
    args = parser.parse_args()
    cli.use_one_thread()
    from paraling.experiment.features import make_feats

    cmd = args.cmd or ("run.py" if args.nj > 1 else None)
    make_feats(args.config, args.data, args.out, cmd, args.nj)


if __name__ == "__main__":
    cli.run(main)
