# Every kind of the default table, at sizes that train in moments.
defaults:
  frame_dnn: {hidden: [32], epochs: 4, batch: 128}
  dnn_ensemble: {networks: 2, hidden: [16]}
  svm: {draws: 5}
  gmm: {components: 4}
  ubm: {sizes: [4, 8]}
  ivector: {dim: 8, iterations: 3}
  boaw: {words: 50}
