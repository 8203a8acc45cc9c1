#!/usr/bin/env bash
# Both papers' chains for Cold as plain steps, with no plan. Copy it to try your own features.
# Each --name is the node's in conf/cold.yaml, so the scores are those that run.sh gives.
#
# usage: local/by_hand.sh [--nj N] [--seed N] [--quick] DATA OUT
#   DATA holds the data directories train, dev and test, as run.sh --stop-stage 0 leaves them.
#   --quick trains tiny models, to try the chain out.
#  e.g.: local/by_hand.sh data exp/by_hand
set -euo pipefail
root=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/..
# shellcheck source=path.sh
. "$root/path.sh"
nj=1 seed=0 quick=false
# shellcheck source=utils/parse_options.sh
. "$root/utils/parse_options.sh"
data=${1:?give DATA and OUT} out=${2:?give DATA and OUT}

dnn=(--set share=0.21) svm=(--set balance=downsample) gmm=() ubm=() ivector=()
if $quick; then
  dnn+=(--set 'hidden=[32]' --set epochs=4 --set batch=128) svm+=(--set draws=5)
  gmm=(--set components=4) ubm=(--set 'sizes=[4, 8]') ivector=(--set dim=8 --set iterations=3)
fi
tuned=(--seed "$seed" --dev "$data/dev")

for feature in compare mfcc39 mfcc cqcc rps tonnetz contrast; do
  make_feats.py --nj "$nj" --config "conf/feats/$feature.yaml" "$data" "$out/$feature"
done

# Szeged: frames -> frame posteriors -> thresholded shares -> SVMs -> a weighted mean.
train_frame_dnn.py --seed "$seed" "${dnn[@]}" "$data/train" "$out/mfcc39/feats.scp" "$out/dnn"
compute_posteriors.py --nj "$nj" "$out/dnn" "$out/mfcc39/feats.scp" "$out/posteriors"
compute_statistics.py --kind thresholded "$out/posteriors/posteriors.scp" "$out/thresh"

for vectors in compare/feats.scp thresh/stats.scp; do
  name=${vectors%/*}_svm_down
  train_classifiers.py --kind svm --name "$name" "${tuned[@]}" "${svm[@]}" \
    "$data/train" "$out/$vectors" "$out/$name/model"
  classify.py "$out/$name/model" "$out/$vectors" "$out/$name"
done
fuse_scores.py --kind weighted_mean --dev "$data/dev" \
  "$out/compare_svm_down" "$out/thresh_svm_down" "$out/szeged"

# Aholab: frames -> UBM -> i-vectors -> cosines, and frames -> class GMMs; then a linear fusion.
members=()
for feature in mfcc cqcc rps tonnetz contrast; do
  feats=$out/$feature/feats.scp ivectors=$out/ivector_$feature
  train_ubm.py --name "ubm_$feature" --seed "$seed" "${ubm[@]}" \
    "$data/train" "$feats" "$out/ubm_$feature"
  train_ivector_extractor.py --name "ivector_$feature" "${tuned[@]}" "${ivector[@]}" \
    "$out/ubm_$feature" "$data/train" "$feats" "$ivectors/extractor"
  extract_ivectors.py --nj "$nj" "$ivectors/extractor" "$feats" "$ivectors"
  train_classifiers.py --kind cosine "${tuned[@]}" \
    "$data/train" "$ivectors/ivectors.scp" "$out/cos_$feature/model"
  classify.py "$out/cos_$feature/model" "$ivectors/ivectors.scp" "$out/cos_$feature"
  members+=("$out/cos_$feature")
done
for feature in mfcc cqcc tonnetz; do
  train_gmms.py --name "gmm_$feature" "${tuned[@]}" "${gmm[@]}" \
    "$data/train" "$out/$feature/feats.scp" "$out/gmm_$feature/model"
  classify.py --nj "$nj" "$out/gmm_$feature/model" "$out/$feature/feats.scp" "$out/gmm_$feature"
  members+=("$out/gmm_$feature")
done
fuse_scores.py --kind linear_fusion --dev "$data/dev" "${members[@]}" "$out/aholab"

for system in szeged aholab; do
  echo "== $system, on dev"
  score.py "$data/dev" "$out/$system"
done
