# Intonation, power, speech rate and the last vowel, 54 a clip: Aholab, section 4.3.
include: [vowels.yaml]
nodes:
  lpros: {kind: lpros, inputs: [audio, pitch, vowels]}
