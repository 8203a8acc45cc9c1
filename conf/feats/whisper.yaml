# Every layer of Whisper's encoder, pooled over the clip. Needs the extra `encoders`.
nodes:
  whisper: {kind: encoder, model: openai/whisper-small, silent_frames: 16}
