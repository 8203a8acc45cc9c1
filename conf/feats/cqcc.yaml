# 30 constant-Q cepstra with Δ and ΔΔ, 90 a frame (Aholab, section 2.2).
nodes:
  cqcc: {kind: cqcc}
