# Spectral peak over valley in octave bands, 7 a frame (Aholab, section 5.3).
nodes:
  contrast: {kind: contrast}
