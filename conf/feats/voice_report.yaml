# Thirty named measures of a clip: F0, jitter, shimmer, HNR, CPPS, formants, pauses and speech rate.
nodes:
  voice_report: {kind: voice_report}
