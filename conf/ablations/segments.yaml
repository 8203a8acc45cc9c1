# Average the frames in 5 parts of a clip, not 10. For snoring.
defaults:
  segment_means: {segments: 5}
