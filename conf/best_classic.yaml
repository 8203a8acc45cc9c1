# The most accurate system that needs no pretrained model, for any task. docs/accuracy.md has more.
include: [feats/compare.yaml, feats/compare_lld.yaml, feats/mfcc39.yaml, feats/modulation.yaml]

nodes:
  ubm_lld: {kind: ubm, inputs: [compare_lld], sizes: [32]}
  fisher_lld: {kind: fisher, inputs: [compare_lld, ubm_lld], components: 32}
  ubm_mfcc39: {kind: ubm, inputs: [mfcc39], sizes: [64]}
  fisher_mfcc39: {kind: fisher, inputs: [mfcc39, ubm_mfcc39], components: 64}

systems:
  ridge_compare: {kind: kernel_ridge, inputs: [compare], tune: folds}
  ridge_modulation: {kind: kernel_ridge, inputs: [modulation], tune: folds}
  ridge_fisher_lld: {kind: kernel_ridge, inputs: [fisher_lld], tune: folds}
  ridge_fisher_mfcc39: {kind: kernel_ridge, inputs: [fisher_mfcc39], tune: folds}
  best_classic:
    kind: linear_fusion
    inputs: [ridge_compare, ridge_modulation, ridge_fisher_lld, ridge_fisher_mfcc39]
    shrinkage: 3
    nonnegative: true
