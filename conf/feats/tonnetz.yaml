# The tonal centroid of the constant-Q chroma, 6 a frame (Aholab, section 5.2).
nodes:
  tonnetz: {kind: tonnetz}
