# The most accurate system that needs no pretrained model, for any task. docs/accuracy.md has more.
# Its features come after `levelled`, so it ignores gain and the silence around a sound.
augment_up_to: 2500  # Copies multiply the work, so a larger corpus trains without them.

nodes:
  levelled: {kind: level}
  slow: {kind: perturb, speed: 0.88}
  fast: {kind: perturb, speed: 1.12}
  coded: {kind: perturb, mp3: true}

  levelled_compare: {kind: compare, inputs: [levelled]}
  modulation: {kind: modulation, inputs: [levelled], range_db: 55}  # Deeper, it sees MP3's holes.
  levelled_lld: {kind: compare_lld, inputs: [levelled]}
  ubm_lld: {kind: ubm, inputs: [levelled_lld], sizes: [32]}
  fisher_lld: {kind: fisher, inputs: [levelled_lld, ubm_lld], components: 32}
  levelled_mfcc39: {kind: mfcc, inputs: [levelled]}
  ubm_mfcc39: {kind: ubm, inputs: [levelled_mfcc39], sizes: [64]}
  fisher_mfcc39: {kind: fisher, inputs: [levelled_mfcc39, ubm_mfcc39], components: 64}

systems:
  ridge_compare:
    {kind: kernel_ridge, inputs: [levelled_compare], tune: folds, augment: [slow, fast, coded]}
  ridge_modulation:
    {kind: kernel_ridge, inputs: [modulation], tune: folds, augment: [slow, fast, coded]}
  ridge_fisher_lld:
    {kind: kernel_ridge, inputs: [fisher_lld], tune: folds, augment: [slow, fast, coded]}
  ridge_fisher_mfcc39:
    {kind: kernel_ridge, inputs: [fisher_mfcc39], tune: folds, augment: [slow, fast, coded]}
  best_classic:
    kind: linear_fusion
    inputs: [ridge_compare, ridge_modulation, ridge_fisher_lld, ridge_fisher_mfcc39]
    shrinkage: 30
    nonnegative: true
