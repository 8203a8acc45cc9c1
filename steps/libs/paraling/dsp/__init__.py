"""Signal processing on arrays of 16 kHz mono audio, shared by the features."""
