# shellcheck shell=bash
# How jobs run: run.py on this machine, slurm.py or sge.py on a cluster. docs/cluster.md has more.
export train_cmd="run.py"

# For the steps that can use a GPU. On a cluster that has GPUs, add --gpu 1.
export cuda_cmd="$train_cmd"
