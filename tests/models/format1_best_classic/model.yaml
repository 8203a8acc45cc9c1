format: 1
system: best_classic
classes: [CDS, ADS]
synthetic: true
nodes:
  compare:
    kind: compare
    inputs: [audio]
  compare_lld:
    kind: compare_lld
    inputs: [audio]
  mfcc39:
    kind: mfcc
    inputs: [audio]
    cepstra: 12
    energy: true
    filters: 23
    preemphasis: 0.97
    lifter: 22.0
    deltas: 2
    delta_width: 2
  modulation:
    kind: modulation
    inputs: [audio]
    range_db: 80.0
    loudness: 0.3
  ridge_compare:
    kind: kernel_ridge
    inputs: [compare]
    tune: folds
    folds: 5
    refit: true
    threshold: false
    calibrate: true
    penalties: [0.001, 0.01, 0.1, 1.0, 10.0]
    width: 4.0
    squash: 2.0
  ubm_lld:
    kind: ubm
    inputs: [compare_lld]
    iterations: 10
    variance_floor: 0.01
    frames_per_component: 100
    max_frames: 500000
    sizes: [2]
  ubm_mfcc39:
    kind: ubm
    inputs: [mfcc39]
    iterations: 10
    variance_floor: 0.01
    frames_per_component: 100
    max_frames: 500000
    sizes: [4]
  ridge_modulation:
    kind: kernel_ridge
    inputs: [modulation]
    tune: folds
    folds: 5
    refit: true
    threshold: false
    calibrate: true
    penalties: [0.001, 0.01, 0.1, 1.0, 10.0]
    width: 4.0
    squash: 2.0
  fisher_lld:
    kind: fisher
    inputs: [compare_lld, ubm_lld]
    components: 32
    power: 0.5
  fisher_mfcc39:
    kind: fisher
    inputs: [mfcc39, ubm_mfcc39]
    components: 64
    power: 0.5
  ridge_fisher_lld:
    kind: kernel_ridge
    inputs: [fisher_lld]
    tune: folds
    folds: 5
    refit: true
    threshold: false
    calibrate: true
    penalties: [0.001, 0.01, 0.1, 1.0, 10.0]
    width: 4.0
    squash: 2.0
  ridge_fisher_mfcc39:
    kind: kernel_ridge
    inputs: [fisher_mfcc39]
    tune: folds
    folds: 5
    refit: true
    threshold: false
    calibrate: true
    penalties: [0.001, 0.01, 0.1, 1.0, 10.0]
    width: 4.0
    squash: 2.0
  best_classic:
    kind: linear_fusion
    inputs: [ridge_compare, ridge_modulation, ridge_fisher_lld, ridge_fisher_mfcc39]
    folds: 5
    shrinkage: 3.0
    offsets: true
    nonnegative: true
outside: {}
