# The 6373 ComParE 2016 functionals: the challenge's baseline set, which the Szeged paper builds on.
nodes:
  compare: {kind: compare}
