# Power in the 12 pitch classes, a frame every 10 ms (Aholab, section 5.1).
nodes:
  chroma: {kind: chroma}
