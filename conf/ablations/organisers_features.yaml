# Take the ComParE features from the organisers' ARFF files. Systems on them export no model.
nodes:
  compare: {kind: compare_arff}
