# Log energy and 12 mel cepstra with Δ and ΔΔ, 39 a frame: the input of Szeged's frame DNN.
nodes:
  mfcc39: {kind: mfcc}
