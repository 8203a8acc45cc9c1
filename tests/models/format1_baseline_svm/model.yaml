format: 1
system: baseline_svm
classes: [V, O, E, T]
synthetic: true
nodes:
  compare:
    kind: compare
    inputs: [audio]
  baseline_svm:
    kind: svm
    inputs: [compare]
    tune: dev
    folds: 5
    refit: true
    threshold: false
    calibrate: true
    costs: [1.0e-05, 0.0001, 0.001, 0.01, 0.1, 1.0, 10.0]
    balance: weights
    draws: 100
outside: {}
