# 12 mel cepstra without c0, with Δ and ΔΔ, 36 a frame (Aholab, section 2.1).
nodes:
  mfcc: {kind: mfcc, energy: false}
