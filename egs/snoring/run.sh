#!/usr/bin/env bash
# Where does this snore arise? ComParE 2017 Snoring, or any small corpus of short single sounds.
#
# A few hundred clips can train neither a frame DNN nor a GMM for each class. Szeged (Gosztolya et
# al.) follow each sound through ten equal parts instead, and Aholab keep to i-vectors.
# conf/snoring.yaml lists every row of their tables. Run with --help for the options.
# shellcheck disable=SC2034,SC2154  # utils/recipe.sh reads the defaults and sets the rest.
set -euo pipefail

TASK=snoring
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

# ComParE functionals, and MFCCs with voicing, HNR and F0 for each frame, for Szeged (4). For
# Aholab, MFCC, CQCC, relative phase shift, chroma, tonnetz and contrast (2, 3, 5).
# -> $exp/feats/FEATURE/feats.scp
if begin 1 "Frame and utterance features"; then
  extract_features.py --cmd "$train_cmd" --nj "$nj" "$exp"
  extract_embeddings.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

# Neither paper has a frame DNN for this task. The stage serves a --config that adds one.
if begin 2 "Frame DNN"; then
  train_frame_dnn.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

# Szeged 4: the mean of each frame feature in ten equal parts of the snore, and its length.
# -> $exp/feats/segment_means
if begin 3 "Utterance statistics"; then
  compute_statistics.py --cmd "$train_cmd" --nj "$nj" "$exp"
fi

# Aholab 6.3: UBMs of several sizes, with no labels. The baseline's audio words are drawn here too.
# There are too few frames for a GMM for each class, unless a --config adds one.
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

# Szeged 4: class-weighted linear SVMs on the ComParE features and on the segment means.
# Aholab 6.2: cosine scoring of whitened i-vectors.
# -> $exp/SYSTEM/{dev,test}/scores.scp, and $exp/SYSTEM/model for predict.py
if begin 6 "Classifiers"; then
  train_classifiers.py --cmd "$train_cmd" --nj "$nj" "$exp"
  train_networks.py --cmd "$cuda_cmd" --nj "$nj" "$exp"
fi

# Szeged 2.3: a weighted mean of the two SVMs. -> $exp/szeged
# Aholab 7 and Table 3: linear fusion of the MFCC and phase i-vector systems. -> $exp/aholab
if begin 7 "Fusion"; then
  fuse_scores.py --cmd "$train_cmd" --nj "$nj" "$exp"
fi

# Only here do test labels meet scores. -> $exp/results.tsv and $exp/report.html
if begin 8 "Scoring and report"; then
  score.py "$exp"
fi
