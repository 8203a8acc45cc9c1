# Six statistics of 18 log mel energies, their Δ and ΔΔ: 324 a clip (Aholab, section 4.1).
nodes:
  llfpc: {kind: llfpc}
