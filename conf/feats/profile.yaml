# What a saved model keeps of its training audio. Every run extracts it.
nodes:
  profile: {kind: profile}
