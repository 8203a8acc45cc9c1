format: 2
system: fused
target: class
classes: [ADS, CDS]
positive: ADS
threshold: 0.3530437648296356
synthetic: true
limits: {least_level: -85.0, most_steadiness: 0.4, most_purity: 25.0, least_change: 2.0,
  least_reshaping: 1.4, least_span: 0.33, most_seconds: 13.75, least_bandwidth: 6000.0,
  most_bandwidth: 10666.667}
cutting: {lead: 0.05, tail: 0.0, pause: 0.5, shortest: 0.55, typical: 1.42, longest: 2.22}
nodes:
  levelled:
    kind: level
    inputs: [audio]
    range_db: 35.0
    normalise: true
    peak_db: -20.0
    dither_db: -85.0
  mfcc:
    kind: mfcc
    inputs: [levelled]
    cepstra: 12
    energy: false
    filters: 23
    preemphasis: 0.97
    lifter: 22.0
    deltas: 2
    delta_width: 2
  modulation:
    kind: modulation
    inputs: [levelled]
    range_db: 55.0
    loudness: 0.3
  ubm:
    kind: ubm
    inputs: [mfcc]
    iterations: 10
    variance_floor: 0.01
    frames_per_component: 100
    max_frames: 500000
    sizes: [4]
  svm_modulation:
    kind: svm
    inputs: [modulation]
    tune: dev
    folds: 5
    refit: true
    threshold: false
    calibrate: true
    offsets: true
    costs: [1.0e-05, 0.0001, 0.001, 0.01, 0.1, 1.0, 10.0]
    balance: weights
    draws: 100
  fisher:
    kind: fisher
    inputs: [mfcc, ubm]
    components: 4
    power: 0.5
  ridge_fisher:
    kind: kernel_ridge
    inputs: [fisher]
    tune: folds
    folds: 5
    refit: true
    threshold: false
    calibrate: true
    offsets: false
    penalties: [0.001, 0.01, 0.1, 1.0, 10.0]
    width: 4.0
    squash: 2.0
    exact_up_to: 5000
    landmarks: 3072
  fused:
    kind: linear_fusion
    inputs: [svm_modulation, ridge_fisher]
    folds: 5
    shrinkage: 1.0
    offsets: true
    nonnegative: false
outside: {}
