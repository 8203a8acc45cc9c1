# The most accurate system, for any task: best_classic's members and a pretrained encoder.
include: [best_classic.yaml, feats/whisper.yaml]

nodes:
  whisper: {inputs: [levelled], int8: true}

systems:
  ridge_whisper: {kind: kernel_ridge, inputs: [whisper], tune: folds}
  best:
    kind: linear_fusion
    inputs: [ridge_whisper, ridge_compare, ridge_modulation, ridge_fisher_lld, ridge_fisher_mfcc39]
    shrinkage: 3
    nonnegative: true
