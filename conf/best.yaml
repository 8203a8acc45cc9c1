# The most accurate system for a CPU, for any task: best_classic and a pretrained encoder.
# Tasks differ in the layers that serve them, so each third of the encoder is a member.
include: [best_classic.yaml, feats/whisper.yaml]

nodes:
  whisper: {inputs: [levelled], deviations: false, int8: true}
  whisper_low: {kind: part, inputs: [whisper], number: 1, of: 3}
  whisper_middle: {kind: part, inputs: [whisper], number: 2, of: 3}
  whisper_high: {kind: part, inputs: [whisper], number: 3, of: 3}

systems:
  ridge_whisper_low:
    {kind: kernel_ridge, inputs: [whisper_low], tune: folds, augment: [slow, fast]}
  ridge_whisper_middle:
    {kind: kernel_ridge, inputs: [whisper_middle], tune: folds, augment: [slow, fast]}
  ridge_whisper_high:
    {kind: kernel_ridge, inputs: [whisper_high], tune: folds, augment: [slow, fast]}
  ridge_whisper:
    kind: linear_fusion
    inputs: [ridge_whisper_low, ridge_whisper_middle, ridge_whisper_high]
    shrinkage: 30
    nonnegative: true
  best:
    kind: linear_fusion
    inputs: [ridge_whisper_low, ridge_whisper_middle, ridge_whisper_high, best_classic]
    shrinkage: 30
    nonnegative: true
