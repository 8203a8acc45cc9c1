# For calibrated recordings, whose level is part of the signal: best, best_classic and best_large
# still trim the silence around a sound, but keep its level.
include: [best_classic.yaml]

nodes:
  levelled: {normalise: false, dither_db: -100}
