# best, with two large encoders beside it, for users with a GPU or patience.
# Their last layers are not run, which saves over a quarter of the time.
include: [best.yaml, feats/w2v_bert.yaml]

nodes:
  turbo:
    kind: encoder
    inputs: [levelled]
    model: openai/whisper-large-v3-turbo
    layers: 22
    silent_frames: 16
    deviations: false
    int8: true
  turbo_low: {kind: part, inputs: [turbo], number: 1, of: 3}
  turbo_middle: {kind: part, inputs: [turbo], number: 2, of: 3}
  turbo_high: {kind: part, inputs: [turbo], number: 3, of: 3}
  w2v_bert: {inputs: [levelled], layers: 18, deviations: false, int8: true}
  w2v_bert_low: {kind: part, inputs: [w2v_bert], number: 1, of: 2}
  w2v_bert_high: {kind: part, inputs: [w2v_bert], number: 2, of: 2}

systems:
  ridge_turbo_low: {kind: kernel_ridge, inputs: [turbo_low], tune: folds}
  ridge_turbo_middle: {kind: kernel_ridge, inputs: [turbo_middle], tune: folds}
  ridge_turbo_high: {kind: kernel_ridge, inputs: [turbo_high], tune: folds}
  ridge_w2v_bert_low: {kind: kernel_ridge, inputs: [w2v_bert_low], tune: folds}
  ridge_w2v_bert_high: {kind: kernel_ridge, inputs: [w2v_bert_high], tune: folds}
  best_large:
    kind: linear_fusion
    inputs:
      - ridge_turbo_low
      - ridge_turbo_middle
      - ridge_turbo_high
      - ridge_w2v_bert_low
      - ridge_w2v_bert_high
      - best
    shrinkage: 30
    nonnegative: true
