#!/usr/bin/env bash
# Has this speaker a cold? ComParE 2017 Cold, or any corpus of voices with a rare condition.
# conf/cold.yaml lists the systems. Run with --help for the options.
# shellcheck disable=SC2034,SC2154  # utils/recipe.sh reads the defaults and sets the rest.
set -euo pipefail

TASK=cold
RECIPE=$(dirname -- "${BASH_SOURCE[0]}")
ROOT=$RECIPE/../..

corpus=
dir=$RECIPE
stage=0
stop_stage=8
config=()
systems=
folds=
nj=
cmd=

# shellcheck source=utils/recipe.sh
. "$ROOT/utils/recipe.sh"

if begin 0 "Corpus to Kaldi data directories"; then
  prepare_data.py --nj "$nj" "${corpus_options[@]}" "$TASK" "$dir"
fi

if begin 1 "Frame and utterance features"; then
  extract_features.py --cmd "$train_cmd" --nj "$nj" "$exp"
  extract_embeddings.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

if begin 2 "Frame DNN"; then
  train_frame_dnn.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

if begin 3 "Utterance statistics"; then
  compute_statistics.py --cmd "$train_cmd" --nj "$nj" "$exp"
fi

if begin 4 "Class GMMs and UBMs"; then
  train_gmms.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
  train_ubm.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

if begin 5 "Total variability and i-vectors"; then
  extract_ivectors.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

if begin 6 "Classifiers"; then
  train_classifiers.py --cmd "$train_cmd" --nj "$nj" "$exp"
  train_networks.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

if begin 7 "Fusion"; then
  fuse_scores.py --cmd "$train_cmd" --nj "$nj" "$exp"
fi

if begin 8 "Scoring and report"; then
  score.py "$exp"
fi
