#!/usr/bin/env python3
"""Run jobs on this machine, as many at once as its cores, memory and GPUs allow.

usage:   run.py [--mem 4G] [--gpu 1] [--num-threads N] [--max-jobs-run N] [JOB=1:N] LOG COMMAND...
example: run.py JOB=1:4 exp/log/hello.JOB.log echo "this is job JOB"

JOB is replaced in the log's name and in the command. The first job to fail stops the rest.
--mem and --gpu say what each job needs. --config is accepted, and matters only on a cluster.
"""

import own_python  # noqa: F401

from paraling import cli
from paraling.launch import launcher, local

if __name__ == "__main__":
    cli.run(lambda: launcher.main(__doc__, local.run))
