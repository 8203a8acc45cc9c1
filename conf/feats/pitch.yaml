# F0 in Hz (0 if unvoiced) and voicing strength, 2 a frame: for every feature that needs pitch.
nodes:
  pitch: {kind: pitch}
