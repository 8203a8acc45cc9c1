format: 1
system: ridge_whisper
classes: [CDS, ADS]
synthetic: true
nodes:
  whisper:
    kind: encoder
    inputs: [audio]
    model: openai/whisper-tiny
    revision: main
    window: 30.0
  ridge_whisper:
    kind: kernel_ridge
    inputs: [whisper]
    tune: folds
    folds: 5
    refit: true
    threshold: false
    calibrate: true
    penalties: [0.001, 0.01, 0.1, 1.0, 10.0]
    width: 4.0
    squash: 2.0
outside: {whisper: weights with the fingerprint f1776dc3ffc27a20}
