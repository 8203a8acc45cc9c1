# Leave the phase features out of the last fusion. For cold.
systems:
  aholab:
    inputs: [cos_mfcc, cos_cqcc, cos_tonnetz, cos_contrast, gmm_mfcc, gmm_cqcc, gmm_tonnetz]
