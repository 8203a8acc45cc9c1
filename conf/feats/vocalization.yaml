# MFCCs and voice descriptors with their local mean and deviation, 141 a frame: Szeged, section 4.
include: [mfcc39.yaml, pitch.yaml]
nodes:
  vocalization: {kind: vocalization, inputs: [audio, mfcc39, pitch]}
