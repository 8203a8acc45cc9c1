# The standalone Aholab systems for speech, which Tables 1 and 2 of that paper share.
include: [aholab_features.yaml]

systems:
  gmm_mfcc: {kind: gmm, inputs: [mfcc]}
  gmm_cqcc: {kind: gmm, inputs: [cqcc]}
  gmm_rps: {kind: gmm, inputs: [rps]}
  gmm_chroma: {kind: gmm, inputs: [chroma]}
  gmm_tonnetz: {kind: gmm, inputs: [tonnetz]}
  gmm_contrast: {kind: gmm, inputs: [contrast]}

  cos_mfcc: {kind: cosine, inputs: [ivector_mfcc]}
  cos_cqcc: {kind: cosine, inputs: [ivector_cqcc]}
  cos_rps: {kind: cosine, inputs: [ivector_rps]}
  cos_llfpc: {kind: cosine, inputs: [llfpc]}
  cos_lvq: {kind: cosine, inputs: [lvq]}
  cos_lpros: {kind: cosine, inputs: [lpros]}
  cos_tonnetz: {kind: cosine, inputs: [ivector_tonnetz]}
  cos_contrast: {kind: cosine, inputs: [ivector_contrast]}

  vote:
    kind: vote
    inputs: [gmm_mfcc, gmm_cqcc, gmm_rps, gmm_chroma, gmm_tonnetz, gmm_contrast, cos_mfcc, cos_cqcc,
             cos_rps, cos_llfpc, cos_lvq, cos_lpros, cos_tonnetz, cos_contrast]
