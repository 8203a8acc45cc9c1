# Threshold the frame posteriors in steps of 0.1, not 0.02. For addressee and cold.
defaults:
  thresholded: {step_size: 0.1}
