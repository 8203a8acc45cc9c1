# The Aholab features, with a UBM and i-vectors for those that are frames (its section 6.3).
include:
  - ../feats/mfcc.yaml
  - ../feats/cqcc.yaml
  - ../feats/rps.yaml
  - ../feats/chroma.yaml
  - ../feats/tonnetz.yaml
  - ../feats/contrast.yaml
  - ../feats/llfpc.yaml
  - ../feats/lvq.yaml
  - ../feats/lpros.yaml

nodes:
  ubm_mfcc: {kind: ubm, inputs: [mfcc]}
  ubm_cqcc: {kind: ubm, inputs: [cqcc]}
  ubm_rps: {kind: ubm, inputs: [rps]}
  ubm_chroma: {kind: ubm, inputs: [chroma]}
  ubm_tonnetz: {kind: ubm, inputs: [tonnetz]}
  ubm_contrast: {kind: ubm, inputs: [contrast]}

  ivector_mfcc: {kind: ivector, inputs: [mfcc, ubm_mfcc]}
  ivector_cqcc: {kind: ivector, inputs: [cqcc, ubm_cqcc]}
  ivector_rps: {kind: ivector, inputs: [rps, ubm_rps]}
  ivector_chroma: {kind: ivector, inputs: [chroma, ubm_chroma]}
  ivector_tonnetz: {kind: ivector, inputs: [tonnetz, ubm_tonnetz]}
  ivector_contrast: {kind: ivector, inputs: [contrast, ubm_contrast]}
