#!/usr/bin/env bash
# Has this speaker a cold? ComParE 2017 Cold, or any corpus of voices with a rare condition.
#
# Szeged (Gosztolya et al.) turn a frame DNN's posteriors into utterance features, and meet the rare
# class by averaging SVMs on downsampled data. Aholab fuse GMM and i-vector systems on many spectral
# features. conf/cold.yaml lists every row of their tables. Run with --help for the options.
# local/by_hand.sh runs the two chains as plain steps, without a plan.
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

# Check every clip, and split by speaker if the corpus has no splits. -> $dir/data/{train,dev,test}
if begin 0 "Corpus to Kaldi data directories"; then
  prepare_data.py --nj "$nj" "${corpus_options[@]}" "$TASK" "$dir"
fi

# The conf, --systems and --folds become a list of tasks. Each step below does those of its own that
# are not yet done, and its log in $exp/log gives the plain command for each.
plan

# ComParE functionals and MFCCs for Szeged (3.1, 3.2). For Aholab, MFCC, CQCC, relative phase
# shift, chroma, tonnetz and contrast for each frame (2, 3, 5), and long-term features (4).
# -> $exp/feats/FEATURE/feats.scp
if begin 1 "Frame and utterance features"; then
  extract_features.py --cmd "$train_cmd" --nj "$nj" "$exp"
  extract_embeddings.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

# Szeged 2.1: a DNN labels each frame as its clip. It learns from a fifth of train, which the
# SVMs then leave out, since its posteriors are biased there. -> $exp/feats/frame_dnn
if begin 2 "Frame DNN"; then
  train_frame_dnn.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

# Szeged 2.2: for 50 thresholds, the share of a clip's frames whose posterior reaches it.
# -> $exp/feats/thresh
if begin 3 "Utterance statistics"; then
  compute_statistics.py --cmd "$train_cmd" --nj "$nj" "$exp"
fi

# Aholab 6.1: a GMM for each class on each frame feature. -> $exp/gmm_FEATURE
# Aholab 6.3: UBMs of several sizes, with no labels. The baseline's audio words are drawn here too.
if begin 4 "Class GMMs and UBMs"; then
  train_gmms.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
  train_ubm.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

# Aholab 6.3: a total variability matrix for each UBM, of which dev picks one, and then an i-vector
# for each clip. -> $exp/feats/ivector_FEATURE
if begin 5 "Total variability and i-vectors"; then
  train_ivector_extractor.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
  extract_ivectors.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

# Szeged 3.3: only a tenth of the clips have a cold, so 100 SVMs on downsampled classes are averaged.
# Aholab 6.2: cosine scoring of whitened i-vectors. Szeged 3.5: DNNs on the ComParE features.
# -> $exp/SYSTEM/{dev,test}/scores.scp, and $exp/SYSTEM/model for predict.py
if begin 6 "Classifiers"; then
  train_classifiers.py --cmd "$train_cmd" --nj "$nj" "$exp"
  train_networks.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

# Szeged 2.3: a weighted mean of the two downsampled SVMs. -> $exp/szeged
# Aholab 7 and Table 1: linear fusion of five i-vector and three GMM systems. -> $exp/aholab
if begin 7 "Fusion"; then
  fuse_scores.py --cmd "$train_cmd" --nj "$nj" "$exp"
fi

# Only here do test labels meet scores. -> $exp/results.tsv and $exp/report.html
if begin 8 "Scoring and report"; then
  score.py "$exp"
fi
