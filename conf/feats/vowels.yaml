# 1 in the frames of a vowel, else 0: where Aholab's sections 4.2 and 4.3 take their measures.
include: [pitch.yaml]
nodes:
  vowels: {kind: vowels, inputs: [audio, pitch]}
