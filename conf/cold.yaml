# What egs/cold runs.
include: [common/szeged_speech.yaml, common/aholab_speech.yaml, published/cold.yaml]

nodes:
  frame_dnn: {share: 0.21}  # 2000 of 9505 clips in the paper

# The fusions of the Aholab paper's Table 1.
systems:
  early_mfcc+cqcc: {kind: cosine, inputs: [ivector_mfcc, ivector_cqcc]}
  early_mfcc+cqcc+rps: {kind: cosine, inputs: [ivector_mfcc, ivector_cqcc, ivector_rps]}
  early_mfcc+cqcc+tonnetz+contrast:
    {kind: cosine, inputs: [ivector_mfcc, ivector_cqcc, ivector_tonnetz, ivector_contrast]}
  early_mfcc+cqcc+rps+tonnetz+contrast:
    kind: cosine
    inputs: [ivector_mfcc, ivector_cqcc, ivector_rps, ivector_tonnetz, ivector_contrast]

  late_cos_mfcc+cqcc+rps: {kind: linear_fusion, inputs: [cos_mfcc, cos_cqcc, cos_rps]}
  late_cos_mfcc+cqcc+rps+tonnetz:
    {kind: linear_fusion, inputs: [cos_mfcc, cos_cqcc, cos_rps, cos_tonnetz]}
  late_cos_mfcc+cqcc+rps+tonnetz+contrast:
    {kind: linear_fusion, inputs: [cos_mfcc, cos_cqcc, cos_rps, cos_tonnetz, cos_contrast]}
  late_gmm_mfcc+cqcc: {kind: linear_fusion, inputs: [gmm_mfcc, gmm_cqcc]}
  late_gmm_mfcc+cqcc+tonnetz: {kind: linear_fusion, inputs: [gmm_mfcc, gmm_cqcc, gmm_tonnetz]}
  late_gmm_mfcc+cqcc+tonnetz+chroma:
    {kind: linear_fusion, inputs: [gmm_mfcc, gmm_cqcc, gmm_tonnetz, gmm_chroma]}
  late_cos_mfcc+cqcc+rps+tonnetz+contrast_gmm_mfcc:
    kind: linear_fusion
    inputs: [cos_mfcc, cos_cqcc, cos_rps, cos_tonnetz, cos_contrast, gmm_mfcc]
  late_cos_mfcc+cqcc+rps+tonnetz+contrast_gmm_mfcc+cqcc:
    kind: linear_fusion
    inputs: [cos_mfcc, cos_cqcc, cos_rps, cos_tonnetz, cos_contrast, gmm_mfcc, gmm_cqcc]
  late_cos_mfcc+cqcc+rps+tonnetz+contrast_gmm_mfcc+cqcc+tonnetz: &last
    kind: linear_fusion
    inputs: [cos_mfcc, cos_cqcc, cos_rps, cos_tonnetz, cos_contrast, gmm_mfcc, gmm_cqcc,
             gmm_tonnetz]
  aholab: *last

  both: {kind: linear_fusion, inputs: [szeged, aholab], offsets: false, nonnegative: true}
