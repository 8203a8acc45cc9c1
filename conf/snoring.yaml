# What egs/snoring runs.
include:
  - common/compare.yaml
  - feats/vocalization.yaml
  - common/aholab_features.yaml
  - published/snoring.yaml

nodes:
  segment_means: {kind: segment_means, inputs: [vocalization]}

systems:
  # The Szeged paper's Table 4.
  compare_svm: {kind: svm, inputs: [compare]}
  segment_svm: {kind: svm, inputs: [segment_means]}
  szeged: {kind: weighted_mean, inputs: [compare_svm, segment_svm]}

  # The Aholab paper's Table 3.
  cos_mfcc: {kind: cosine, inputs: [ivector_mfcc]}
  cos_cqcc: {kind: cosine, inputs: [ivector_cqcc]}
  cos_rps: {kind: cosine, inputs: [ivector_rps]}
  cos_chroma: {kind: cosine, inputs: [ivector_chroma]}
  cos_tonnetz: {kind: cosine, inputs: [ivector_tonnetz]}
  cos_contrast: {kind: cosine, inputs: [ivector_contrast]}
  vote: {kind: vote, inputs: [cos_mfcc, cos_cqcc, cos_rps, cos_chroma, cos_tonnetz, cos_contrast]}

  early_mfcc+contrast: {kind: cosine, inputs: [ivector_mfcc, ivector_contrast]}
  early_mfcc+contrast+cqcc: {kind: cosine, inputs: [ivector_mfcc, ivector_contrast, ivector_cqcc]}

  late_cos_mfcc+rps: &last {kind: linear_fusion, inputs: [cos_mfcc, cos_rps]}
  aholab: *last

  both: {kind: linear_fusion, inputs: [szeged, aholab], offsets: false, nonnegative: true}
