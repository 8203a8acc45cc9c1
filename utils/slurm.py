#!/usr/bin/env python3
"""Run jobs as one Slurm array, and wait for them.

usage:   slurm.py [--mem 4G] [--gpu 1] [--num-threads N] [--max-jobs-run N] [--config FILE]
                  [JOB=1:N] LOG COMMAND...
example: slurm.py --mem 2G JOB=1:4 exp/log/hello.JOB.log echo "this is job JOB"

JOB is replaced in the log's name and in the command. The first job to fail stops the rest.
conf/slurm.conf, or the file given by --config, defines the options; add your site's there.
"""

from pathlib import Path

import own_python  # noqa: F401

from paraling import cli
from paraling.launch import launcher
from paraling.launch.slurm import Slurm

if __name__ == "__main__":
    scheduler = Slurm(Path(__file__).absolute().parents[1] / "conf" / "slurm.conf")
    cli.run(lambda: launcher.main(__doc__, scheduler.run))
