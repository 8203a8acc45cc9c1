# What egs/addressee runs.
include: [common/szeged_speech.yaml, common/aholab_speech.yaml, published/addressee.yaml]

nodes:
  frame_dnn: {share: 0.267}  # 1000 of 3742 clips in the paper

# The fusions of the Aholab paper's Table 2.
systems:
  early_rps+lpros: {kind: cosine, inputs: [ivector_rps, lpros]}
  early_mfcc+lpros: {kind: cosine, inputs: [ivector_mfcc, lpros]}
  early_contrast+lpros: {kind: cosine, inputs: [ivector_contrast, lpros]}

  late_cos_mfcc+rps: {kind: linear_fusion, inputs: [cos_mfcc, cos_rps]}
  late_cos_mfcc+rps+tonnetz: {kind: linear_fusion, inputs: [cos_mfcc, cos_rps, cos_tonnetz]}
  late_cos_mfcc+cqcc+rps+tonnetz+lpros:
    {kind: linear_fusion, inputs: [cos_mfcc, cos_cqcc, cos_rps, cos_tonnetz, cos_lpros]}
  late_gmm_mfcc+cqcc: {kind: linear_fusion, inputs: [gmm_mfcc, gmm_cqcc]}
  late_gmm_mfcc+cqcc+rps: {kind: linear_fusion, inputs: [gmm_mfcc, gmm_cqcc, gmm_rps]}
  late_gmm_mfcc+cqcc+rps+tonnetz:
    {kind: linear_fusion, inputs: [gmm_mfcc, gmm_cqcc, gmm_rps, gmm_tonnetz]}
  late_gmm_mfcc+cqcc+rps+tonnetz+contrast:
    {kind: linear_fusion, inputs: [gmm_mfcc, gmm_cqcc, gmm_rps, gmm_tonnetz, gmm_contrast]}
  late_gmm_mfcc+cqcc+rps+tonnetz+contrast+chroma:
    kind: linear_fusion
    inputs: [gmm_mfcc, gmm_cqcc, gmm_rps, gmm_tonnetz, gmm_contrast, gmm_chroma]
  late_cos_mfcc_gmm_mfcc+cqcc+rps+tonnetz+contrast+chroma:
    kind: linear_fusion
    inputs: [cos_mfcc, gmm_mfcc, gmm_cqcc, gmm_rps, gmm_tonnetz, gmm_contrast, gmm_chroma]
  late_cos_mfcc+lpros_gmm_mfcc+cqcc+rps+tonnetz+contrast+chroma: &last
    kind: linear_fusion
    inputs: [cos_mfcc, cos_lpros, gmm_mfcc, gmm_cqcc, gmm_rps, gmm_tonnetz, gmm_contrast,
             gmm_chroma]
  aholab: *last

  both: {kind: linear_fusion, inputs: [szeged, aholab], offsets: false, nonnegative: true}
