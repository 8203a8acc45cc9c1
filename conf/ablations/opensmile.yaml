# Take the ComParE features from openSMILE, whose licence forbids commercial use.
nodes:
  compare: {kind: compare_opensmile}
