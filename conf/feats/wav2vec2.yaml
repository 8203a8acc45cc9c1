# Every layer of wav2vec 2.0, pooled over the clip. Needs the extra `encoders`.
nodes:
  wav2vec2: {kind: encoder, model: facebook/wav2vec2-base-960h}
