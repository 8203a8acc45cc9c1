# The 65 ComParE 2016 descriptors and their deltas, for the challenge's bag of audio words.
nodes:
  compare_lld: {kind: compare_lld}
