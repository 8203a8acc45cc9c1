format: 1
system: both
classes: [NC, C]
synthetic: true
nodes:
  compare:
    kind: compare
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
  mfcc:
    kind: mfcc
    inputs: [audio]
    cepstra: 12
    energy: false
    filters: 23
    preemphasis: 0.97
    lifter: 22.0
    deltas: 2
    delta_width: 2
  cqcc:
    kind: cqcc
    inputs: [audio]
    cepstra: 30
    octaves: 9
    bins_per_octave: 96
    first_octave_samples: 16
    floor_db: -120.0
    deltas: 2
    delta_width: 3
  pitch:
    kind: pitch
    inputs: [audio]
    floor: 60.0
    ceiling: 1000.0
    voicing_threshold: 0.45
    silence_threshold: 0.03
  tonnetz:
    kind: tonnetz
    inputs: [audio]
    tuning: null
  contrast:
    kind: contrast
    inputs: [audio]
    quantile: 0.02
  compare_svm_down:
    kind: svm
    inputs: [compare]
    tune: dev
    folds: 5
    refit: true
    threshold: false
    calibrate: true
    costs: [1.0e-05, 0.0001, 0.001, 0.01, 0.1, 1.0, 10.0]
    balance: downsample
    draws: 5
  frame_dnn:
    kind: frame_dnn
    inputs: [mfcc39]
    context: 15
    hidden: [32]
    share: 0.21
    folds: null
    epochs: 4
    max_frames: 8000000
    batch: 128
    rate: 0.001
  ubm_mfcc:
    kind: ubm
    inputs: [mfcc]
    iterations: 10
    variance_floor: 0.01
    frames_per_component: 100
    max_frames: 500000
    sizes: [4, 8]
  gmm_mfcc:
    kind: gmm
    inputs: [mfcc]
    iterations: 10
    variance_floor: 0.01
    frames_per_component: 100
    max_frames: 500000
    tune: dev
    folds: 5
    refit: false
    threshold: true
    calibrate: true
    components: 4
  ubm_cqcc:
    kind: ubm
    inputs: [cqcc]
    iterations: 10
    variance_floor: 0.01
    frames_per_component: 100
    max_frames: 500000
    sizes: [4, 8]
  gmm_cqcc:
    kind: gmm
    inputs: [cqcc]
    iterations: 10
    variance_floor: 0.01
    frames_per_component: 100
    max_frames: 500000
    tune: dev
    folds: 5
    refit: false
    threshold: true
    calibrate: true
    components: 4
  rps:
    kind: rps
    inputs: [audio, pitch]
    filters: 48
    coefficients: 20
    delta_width: 2
  ubm_tonnetz:
    kind: ubm
    inputs: [tonnetz]
    iterations: 10
    variance_floor: 0.01
    frames_per_component: 100
    max_frames: 500000
    sizes: [4, 8]
  gmm_tonnetz:
    kind: gmm
    inputs: [tonnetz]
    iterations: 10
    variance_floor: 0.01
    frames_per_component: 100
    max_frames: 500000
    tune: dev
    folds: 5
    refit: false
    threshold: true
    calibrate: true
    components: 4
  ubm_contrast:
    kind: ubm
    inputs: [contrast]
    iterations: 10
    variance_floor: 0.01
    frames_per_component: 100
    max_frames: 500000
    sizes: [4, 8]
  thresh:
    kind: thresholded
    inputs: [frame_dnn]
    step_size: 0.02
  ivector_mfcc:
    kind: ivector
    inputs: [mfcc, ubm_mfcc]
    dim: 8
    iterations: 3
  ivector_cqcc:
    kind: ivector
    inputs: [cqcc, ubm_cqcc]
    dim: 8
    iterations: 3
  ubm_rps:
    kind: ubm
    inputs: [rps]
    iterations: 10
    variance_floor: 0.01
    frames_per_component: 100
    max_frames: 500000
    sizes: [4, 8]
  ivector_tonnetz:
    kind: ivector
    inputs: [tonnetz, ubm_tonnetz]
    dim: 8
    iterations: 3
  ivector_contrast:
    kind: ivector
    inputs: [contrast, ubm_contrast]
    dim: 8
    iterations: 3
  thresh_svm_down:
    kind: svm
    inputs: [thresh]
    tune: dev
    folds: 5
    refit: true
    threshold: false
    calibrate: true
    costs: [1.0e-05, 0.0001, 0.001, 0.01, 0.1, 1.0, 10.0]
    balance: downsample
    draws: 5
  cos_mfcc:
    kind: cosine
    inputs: [ivector_mfcc]
    tune: dev
    folds: 5
    refit: false
    threshold: true
    calibrate: true
    shrinkage: null
  cos_cqcc:
    kind: cosine
    inputs: [ivector_cqcc]
    tune: dev
    folds: 5
    refit: false
    threshold: true
    calibrate: true
    shrinkage: null
  ivector_rps:
    kind: ivector
    inputs: [rps, ubm_rps]
    dim: 8
    iterations: 3
  cos_tonnetz:
    kind: cosine
    inputs: [ivector_tonnetz]
    tune: dev
    folds: 5
    refit: false
    threshold: true
    calibrate: true
    shrinkage: null
  cos_contrast:
    kind: cosine
    inputs: [ivector_contrast]
    tune: dev
    folds: 5
    refit: false
    threshold: true
    calibrate: true
    shrinkage: null
  szeged:
    kind: weighted_mean
    inputs: [compare_svm_down, thresh_svm_down]
    folds: 5
    divisions: 20
  cos_rps:
    kind: cosine
    inputs: [ivector_rps]
    tune: dev
    folds: 5
    refit: false
    threshold: true
    calibrate: true
    shrinkage: null
  aholab:
    kind: linear_fusion
    inputs: [cos_mfcc, cos_cqcc, cos_rps, cos_tonnetz, cos_contrast, gmm_mfcc, gmm_cqcc,
      gmm_tonnetz]
    folds: 5
    shrinkage: 1.0
    offsets: true
    nonnegative: false
  both:
    kind: linear_fusion
    inputs: [szeged, aholab]
    folds: 5
    shrinkage: 1.0
    offsets: false
    nonnegative: true
outside: {}
