# Spectro-temporal modulation of the log mel spectrum, 976 values a clip.
nodes:
  modulation: {kind: modulation}
