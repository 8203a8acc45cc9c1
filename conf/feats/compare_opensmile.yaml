# The 6373 ComParE 2016 functionals from openSMILE itself: an extra, for non-commercial use only.
nodes:
  compare_opensmile: {kind: compare_opensmile}
