# i-vectors of 20 dimensions, not 50.
defaults:
  ivector: {dim: 20}
