# The rest of the challenge's baseline. The end-to-end network is slow without a GPU.
systems:
  e2e: {kind: e2e}
  baseline: {kind: linear_fusion, inputs: [baseline_svm, boaw_svm, e2e], nonnegative: true}
