# Show the frame DNNs 5 frames, not 15. For addressee and cold.
defaults:
  frame_dnn: {context: 5}
