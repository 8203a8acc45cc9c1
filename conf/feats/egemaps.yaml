# The 88 values of eGeMAPS v02 from openSMILE itself: an extra, for non-commercial use only.
nodes:
  egemaps: {kind: egemaps}
