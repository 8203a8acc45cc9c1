# Class GMMs of 64 components, not 1024. For addressee and cold.
defaults:
  gmm: {components: 64}
