# Jitter, shimmer, amplitude quotient, tilt and balance of the vowels: Aholab, section 4.2.
include: [vowels.yaml]
nodes:
  lvq: {kind: lvq, inputs: [audio, pitch, vowels], quotient_method: closed_phase}
