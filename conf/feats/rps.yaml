# Relative phase shifts with Δ and ΔΔ, 63 a voiced frame: Aholab, section 3.
include: [pitch.yaml]
nodes:
  rps: {kind: rps, inputs: [audio, pitch]}
