# The standard approach, to which both papers compare themselves.
include: [../feats/compare.yaml, ../feats/compare_lld.yaml]

nodes:
  boaw: {kind: boaw, inputs: [compare_lld]}

systems:
  baseline_svm: {kind: svm, inputs: [compare]}
  boaw_svm: {kind: svm, inputs: [boaw]}
